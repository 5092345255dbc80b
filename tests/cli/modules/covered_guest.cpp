// Overloads, templates, virtual functions, a lambda, destructors and a static constructor.
#include <stdio.h>

namespace shapes {

struct shape {
    shape() {
        alive++;
    }
    virtual ~shape() {
        alive--;
    }
    virtual int area() const = 0;
    static inline int alive = 0;
};

struct square : shape {
    explicit square(int length) : side(length) {
    }
    int area() const override {
        return side * side;
    }
    int side;
};

int scale(int value) noexcept {
    return 2 * value;
}

int scale(int value, int factor) {
    if (factor == 0)
        return value;
    return factor * value;
}

} // namespace shapes

template <typename A, typename B> A larger(A a, B b) {
    if (a > b)
        return a;
    return static_cast<A>(b);
}

static const int base = shapes::scale(4);

int work(int count) {
    auto twice = [&](int x) { return shapes::scale(x) + count; };
    int total = base;
    for (int i = 0; i < count * 2; i++) {
        shapes::square one(i);
        const shapes::shape &any = one;
        total += shapes::scale(any.area(), i % 3);
        if (i == 7)
            break;
        total += larger(i, 2.5) + larger(twice(i), 9);
    }
    return total;
}

int main(int count, char **) {
    printf("%d\n", work(count));
    return 0;
}
