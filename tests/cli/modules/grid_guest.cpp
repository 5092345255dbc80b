// The tests count on the numbers of these lines.
#include <cstdio>
#include <vector>

namespace geometry {

struct Grid {
    std::vector<int> cells;
    int mean(int rows) const {
        return cells[0] / rows;
    }
};

template <typename T> __attribute__((noinline)) int report(const T &grid, int rows) {
    return grid.mean(rows) + 1;
}

} // namespace geometry

int main(int argc, char **) {
    geometry::Grid grid{std::vector<int>(4, 12)};
    std::printf("%d\n", geometry::report(grid, argc - 1));
}
