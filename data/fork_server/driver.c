/* Linked into a program, this runs it on many tests: it forks before `main`, once for each. It also counts the edges
 * and the comparisons that the compiler's -fsanitize-coverage reports. src/judge/run/fork_server.rs describes the messages. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BITS = 15, COUNTERS = 1 << BITS, LONGEST = 1 << 16 };

static uint8_t unshared[COUNTERS];
static uint8_t *counters = unshared;
static uint32_t previous;

static uint32_t place_of(void *address) {
    return (uint32_t)((uintptr_t)address - (uintptr_t)unshared) * 2654435761u >> (32 - BITS);
}

#define HERE place_of(__builtin_return_address(0))

void __sanitizer_cov_trace_pc(void) {
    uint32_t here = HERE;
    uint8_t *counter = &counters[here ^ previous];
    *counter += *counter < 255;
    previous = here >> 1;
}

/* A tie and a near miss are behaviours of their own, even where they take the same branch. */
static void compared(uint32_t here, int is_less, int is_equal, int is_near) {
    counters[(here + 1 + is_less + 2 * is_equal + 4 * is_near) % COUNTERS] |= 1;
}

#define COMPARISON(name, type) \
    void __sanitizer_cov_trace_##name(type a, type b) { compared(HERE, a < b, a == b, (type)(a - b + 1) <= 2); }
#define FLOAT_COMPARISON(name, type) \
    void __sanitizer_cov_trace_##name(type a, type b) { compared(HERE, a < b, a == b, a - b < 1e-6 && b - a < 1e-6); }
COMPARISON(cmp1, uint8_t) COMPARISON(const_cmp1, uint8_t) COMPARISON(cmp2, uint16_t) COMPARISON(const_cmp2, uint16_t)
COMPARISON(cmp4, uint32_t) COMPARISON(const_cmp4, uint32_t) COMPARISON(cmp8, uint64_t) COMPARISON(const_cmp8, uint64_t)
FLOAT_COMPARISON(cmpf, float) FLOAT_COMPARISON(cmpd, double)

void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
    (void)value, (void)cases;
}

static size_t take(int from, void *bytes, size_t wanted) {
    size_t done = 0;
    for (ssize_t got; done < wanted && (got = read(from, (char *)bytes + done, wanted - done)) > 0;) done += got;
    return done;
}

static void give(int to, const void *bytes, size_t len) {
    for (ssize_t put; len > 0; len -= put, bytes = (const char *)bytes + put) {
        if ((put = write(to, bytes, len)) < 0) _exit(1);
    }
}

/* Turns the counters into features, and clears them. As in AFL, counts of one order of magnitude are alike. */
static uint32_t collect(uint32_t *features) {
    uint32_t found = 0;
    for (uint32_t start = 0; start < COUNTERS; start += 8) {
        uint64_t eight;
        memcpy(&eight, counters + start, 8);
        for (uint32_t place = start; eight != 0; place++, eight >>= 8) {
            uint32_t count = eight & 255;
            if (count > 0) features[found++] = place << 3 | (count < 4 ? count - 1 : count < 8 ? 3 : count < 32 ? 4 : 5);
        }
    }
    memset(counters, 0, COUNTERS);
    return found;
}

__attribute__((constructor(101))) static void serve(void) {
    static char text[LONGEST];
    static uint32_t features[COUNTERS];
    uint32_t request[2];
    counters = mmap(0, COUNTERS, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    while (counters != MAP_FAILED && take(0, request, sizeof request) == sizeof request) {
        uint32_t time = request[0], len = request[1];
        if (len > LONGEST || take(0, text, len) < len) _exit(1);
        int input[2], output[2], status;
        if (pipe(input) || pipe(output)) _exit(1);
        give(input[1], text, len);
        close(input[1]);
        pid_t child = fork();
        if (child == 0) {
            dup2(input[0], 0), dup2(output[1], 1);
            close(input[0]), close(output[0]), close(output[1]);
            struct itimerval limit = {.it_value = {time / 1000000, time % 1000000}};
            setitimer(ITIMER_PROF, &limit, 0);
            alarm(2 + 4 * limit.it_value.tv_sec);
            return;
        }
        close(input[0]), close(output[1]);
        uint32_t printed = child < 0 ? 0 : take(output[0], text, LONGEST);
        if (printed == LONGEST) kill(child, SIGKILL);
        struct rusage usage;
        if (child < 0 || wait4(child, &status, 0, &usage) < 0) _exit(1);
        close(output[0]);
        uint32_t used = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
        uint32_t header[4] = {WIFEXITED(status) && printed < LONGEST ? WEXITSTATUS(status) : 256, used, printed, collect(features)};
        give(1, header, sizeof header), give(1, text, printed), give(1, features, 4 * header[3]);
    }
    _exit(0);
}
