// The C++ library: strings, hash tables, trees, heaps, sorting and virtual calls.
#include "bench.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

struct Shape {
    virtual ~Shape() = default;
    virtual uint64_t area() const = 0;
};

template <unsigned sides> struct Polygon : Shape {
    explicit Polygon(uint32_t side) : side(side) {
    }
    uint64_t area() const override {
        return uint64_t{side} * side * sides;
    }
    uint32_t side;
};

uint64_t count_words() {
    std::unordered_map<std::string, uint32_t> counts;
    for (int i = 0; i < 600000; i++)
        counts["word " + std::to_string(next_random() % 30000)]++;
    std::map<std::string, uint32_t> ordered(counts.begin(), counts.end());
    uint64_t hash = 0;
    for (const auto &[word, count] : ordered)
        hash = hash * 31 + word.size() * count;
    return hash;
}

uint64_t sort_and_heap() {
    std::vector<uint32_t> values(800000);
    std::generate(values.begin(), values.end(), next_random);
    std::priority_queue<uint32_t> heap(values.begin(), values.end());
    for (int i = 0; i < 300000; i++)
        heap.pop();
    std::sort(values.begin(), values.end());
    std::adjacent_difference(values.begin(), values.end(), values.begin());
    return heap.top() + *std::max_element(values.begin(), values.end());
}

uint64_t sum_areas() {
    std::vector<std::unique_ptr<Shape>> shapes;
    for (int i = 0; i < 100000; i++) {
        if (next_random() % 2)
            shapes.push_back(std::make_unique<Polygon<3>>(next_random() % 1000));
        else
            shapes.push_back(std::make_unique<Polygon<4>>(next_random() % 1000));
    }
    uint64_t total = 0;
    for (int round = 0; round < 100; round++)
        for (const auto &shape : shapes)
            total += shape->area();
    return total;
}

} // namespace

int main() {
    print_number(count_words());
    print_number(sort_and_heap());
    print_number(sum_areas());
}
