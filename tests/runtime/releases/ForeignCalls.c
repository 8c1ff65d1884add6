#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>

typedef struct { int32_t x; float y; } Mixed;
typedef struct { double x, y; } Point;
typedef struct { int64_t words[5]; } Large;

int8_t negate(int8_t value) { return (int8_t) -value; }

double many(int a, double b, long c, float d, short e, double f, int g, double h, long i, double j,
            int k, double l, int m, double n, int o, double p, long q, float r, int s, double t) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j
        + 11 * k + 12 * l + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r + 19 * s + 20 * t;
}

Mixed twice(Mixed it) { return (Mixed) {2 * it.x, 2 * it.y}; }

Point flip(Point it) { return (Point) {it.y, it.x}; }

Large reverse(Large it) {
    Large reversed;
    for (int at = 0; at < 5; at++) reversed.words[at] = it.words[4 - at];
    return reversed;
}

double total(int pairs, ...) {
    va_list rest;
    va_start(rest, pairs);
    double sum = 0;
    while (pairs--) {
        sum += va_arg(rest, long);
        sum += va_arg(rest, double);
    }
    va_end(rest);
    return sum;
}

int fail(int code) {
    errno = code;
    return -1;
}

double with_point(Point (*callback)(Point, int)) {
    Point answer = callback((Point) {1.5, 2.5}, 3);
    return answer.x * 100 + answer.y;
}

long with_many(long (*callback)(long, long, long, long, long, long, long, long, long, float)) {
    return callback(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
}

void on_new_thread(void *(*callback)(void *)) {
    pthread_t thread;
    pthread_create(&thread, 0, callback, 0);
    pthread_join(thread, 0);
}
