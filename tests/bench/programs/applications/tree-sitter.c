/* Tree-sitter parses generated JSON, and a cursor walks the tree. */
#include "bench.h"

#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_json(void);

static char text[1 << 20];

static uint32_t write_json(bool training) {
    size_t size = 0;
    for (int id = 0; size < sizeof text - 256; id++) {
        uint32_t x = next_random();
        if (training)
            size +=
                (size_t)snprintf(text + size, sizeof text - size,
                                 "%c[[%d,1e%u],{\"a longer key\":\"text %u \\\"\",\"b\":[]},true]",
                                 id ? ',' : '[', id, x % 9, x);
        else
            size +=
                (size_t)snprintf(text + size, sizeof text - size,
                                 "%c{\"id\": %d, \"name\": \"n\\t%x\", \"at\": [%u.5, -%u],\n"
                                 " \"more\": {\"seen\": %s, \"next\": null}}",
                                 id ? ',' : '[', id, x, x % 1000, x % 77, x & 1 ? "true" : "false");
    }
    text[size++] = ']';
    return (uint32_t)size;
}

static uint64_t walk(TSNode root) {
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    uint64_t hash = 0;
    for (bool more = true; more;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        hash = hash * 31 + ts_node_symbol(node) + ts_node_start_byte(node);
        if (ts_tree_cursor_goto_first_child(&cursor))
            continue;
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor))
            more = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    return hash;
}

int main(int argc, char **argv) {
    bool training = is_training(argc, argv);
    uint32_t size = write_json(training);
    TSParser *parser = ts_parser_new();
    require(ts_parser_set_language(parser, tree_sitter_json()), "language");
    for (int round = 0; round < 2; round++) {
        TSTree *tree = ts_parser_parse_string(parser, NULL, text, size);
        require(!ts_node_has_error(ts_tree_root_node(tree)), "parse");
        print_number(walk(ts_tree_root_node(tree)));
        ts_tree_delete(tree);
    }
    ts_parser_delete(parser);
}
