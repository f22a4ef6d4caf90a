// Right, but adds blank lines until it has printed AMOUNT MiB.
static void probe() {
    static char line[4096];
    memset(line, ' ', sizeof line - 1);
    line[sizeof line - 1] = '\n';
    for (; printed < AMOUNT * (1 << 20); printed += sizeof line)
        if (!fwrite(line, sizeof line, 1, stdout)) abort();
}
