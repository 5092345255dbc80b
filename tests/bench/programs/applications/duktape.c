/* The Duktape JavaScript interpreter: calls, arrays, objects, strings and regular expressions. */
#include "bench.h"

#include <duktape.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "function primes(n) {"
    "  var composite = [], count = 0, i, j;"
    "  for (i = 0; i < n; i++) composite.push(false);"
    "  for (i = 2; i < n; i++)"
    "    if (!composite[i]) for (count++, j = 2 * i; j < n; j += i) composite[j] = true;"
    "  return count;"
    "}"
    "function tree(depth) { return depth ? {left: tree(depth - 1), right: tree(depth - 1)} : {}; }"
    "function size(node) { return node.left ? 1 + size(node.left) + size(node.right) : 1; }"
    "function words(n) {"
    "  var seen = {}, x = 1, i;"
    "  for (i = 0; i < n; i++) {"
    "    x = x * 75 % 65537;"
    "    seen[x.toString(36).replace(/[0-9]+/g, '-')] = i;"
    "  }"
    "  return Object.keys(JSON.parse(JSON.stringify(seen))).length;"
    "}"
    "[fib(27), primes(400000), size(tree(15)), words(15000)].join(' ');";

static const char training_script[] =
    "function gcd(a, b) { return b ? gcd(b, a % b) : a; }"
    "var points = [], total = 0, names = {}, i;"
    "for (i = 0; i < 20000; i++) points.push({x: i * 37 % 1009, y: gcd(i, 5040)});"
    "for (i = 0; i < points.length; i++)"
    "  if (points[i].x > points[i].y) total += points[i].x - 1; else points[i] = null;"
    "for (i = 0; i < 3000; i++) names[('p' + i * 7).split(/1+/).join('_')] = [i, true];"
    "total + ' ' + JSON.stringify(names).length;";

int main(int argc, char **argv) {
    bool training = is_training(argc, argv);
    duk_context *context = duk_create_heap_default();
    duk_eval_string(context, training ? training_script : script);
    puts(duk_get_string(context, -1));
    duk_destroy_heap(context);
}
