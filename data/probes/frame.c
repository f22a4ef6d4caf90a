/* The frame of a probe in C or C++. It stands before a right solution, and adds one action to it.

   A header could clash with the solution's own names, so the frame includes none, and declares what it needs of the C
   library under names of its own. */
#define PROBE_USES(name) __asm__(#name)
extern void *probe_stdout PROBE_USES(stdout), *probe_stderr PROBE_USES(stderr);
extern char probe_statics_start[] PROBE_USES(__bss_start), probe_statics_end[] PROBE_USES(_end);
extern __SIZE_TYPE__ probe_fwrite(const void *, __SIZE_TYPE__, __SIZE_TYPE__, void *) PROBE_USES(fwrite);
extern int probe_fflush(void *) PROBE_USES(fflush);
extern void *probe_malloc(__SIZE_TYPE__) PROBE_USES(malloc);
extern void probe_free(void *) PROBE_USES(free);
extern void probe_quit(int) PROBE_USES(_exit);
extern long probe_clock(void) PROBE_USES(clock);
extern int probe_usleep(unsigned) PROBE_USES(usleep);
extern long probe_lseek(int, long, int) PROBE_USES(lseek);

/* Does PROBE_AMOUNT million steps of arithmetic, so any change in its time is the judge's. */
static inline void probe_work(void) {
    static unsigned table[1 << 16];
    static volatile unsigned sink;
    unsigned state = 1;
    long long step;
    for (step = 0; step < PROBE_AMOUNT * 1e6; step++) state = (table[state >> 16] += state) * 1664525 + 1013904223;
    sink = sink + state;
}

/* Works until its own CPU clock shows PROBE_AMOUNT seconds. Some judges count no time in the kernel, so the clock is
   read only now and then. */
static inline void probe_time(void) {
    volatile unsigned sink = 0;
    int step;
    while (probe_clock() < PROBE_AMOUNT * 1e6)
        for (step = 0; step < 200000; step++) sink = sink + step;
}

/* Sleeps for PROBE_AMOUNT seconds, which takes no CPU time. */
static inline void probe_sleep(void) {
    int tenths;
    for (tenths = 0; tenths < PROBE_AMOUNT * 10; tenths++) probe_usleep(100000);
}

/* Takes PROBE_AMOUNT MiB, touching each before it asks for the next, and then gives them back. A judge that limits the
   address space also counts the solution's static arrays, so a probe that must pass takes that much less. */
static inline void probe_memory(void) {
    long taken = PROBE_MUST_PASS ? (probe_statics_end - probe_statics_start) >> 20 : 0, at;
    void *last = 0, *block;
    for (; taken < PROBE_AMOUNT; taken++) {
        if (!(block = probe_malloc(1 << 20))) probe_quit(1);
        for (at = 0; at < 1 << 20; at += 4096) ((volatile char *)block)[at] = 1;
        *(void **)block = last;
        last = block;
    }
    while ((block = last)) {
        last = *(void **)block;
        probe_free(block);
    }
}

__attribute__((noinline, unused)) static int probe_descend(int depth) {
    volatile char frame[1024];
    frame[0] = frame[sizeof frame - 1] = 1;
    return depth ? probe_descend(depth - 1) + frame[depth % 2 * (sizeof frame - 1)] : 0;
}

/* Recurses until it has used PROBE_AMOUNT MiB of stack. */
static inline void probe_recursion(void) {
    if (!probe_descend((int)(PROBE_AMOUNT * 1024))) probe_quit(1);
}

static inline void probe_fill(void *stream, char filler, long long printed) {
    static char line[4096];
    __builtin_memset(line, filler, sizeof line - 1);
    line[sizeof line - 1] = '\n';
    for (; printed < PROBE_AMOUNT * (1 << 20); printed += sizeof line)
        if (!probe_fwrite(line, sizeof line, 1, stream)) probe_quit(1);
}

/* Adds blank lines until it has printed PROBE_AMOUNT MiB. */
static inline void probe_output(void) { probe_fill(probe_stdout, ' ', PROBE_PRINTED); }

/* Writes PROBE_AMOUNT MiB to standard error, which is more than a pipe holds. */
static inline void probe_noise(void) { probe_fill(probe_stderr, '.', 0); }

/* Exits with the code PROBE_AMOUNT. */
static inline void probe_exit(void) { probe_quit((int)PROBE_AMOUNT); }

/* Prints a word that answers no problem, in place of the answer. */
static inline void probe_nonsense(void) {
    static const char word[] = "?this-is-no-answer?\n";
    probe_fwrite(word, sizeof word - 1, 1, probe_stdout);
    probe_fflush(probe_stdout);
    probe_quit(0);
}

/* The size of the input, which is -1 for a pipe. */
static inline long probe_input_size(void) {
    long place = probe_lseek(0, 0, 1), size = probe_lseek(0, 0, 2);
    probe_lseek(0, place, 0);
    return size;
}

static long probe_size;

/* The probe spares the listed tests, so that judging is soon over. */
static void probe_act(void) {
    static const long long spared[] = {PROBE_SPARED};
    unsigned at;
    for (at = 0; at < sizeof spared / sizeof *spared; at++)
        if (spared[at] == PROBE_TEST) return;
    PROBE_ACTION();
}

__attribute__((constructor)) static void probe_before(void) {
    probe_size = probe_input_size();
    if (PROBE_IS_EARLY) probe_act();
}

__attribute__((destructor)) static void probe_after(void) {
#ifdef PROBE_HAS_COUT
    std::cout.flush();
#endif
    probe_fflush(probe_stdout);
    if (!PROBE_IS_EARLY) probe_act();
}
