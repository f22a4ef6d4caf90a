// Right, but writes AMOUNT MiB to standard error, which is more than a pipe holds.
static void probe() {
    static char line[1024];
    memset(line, '.', sizeof line - 1);
    line[sizeof line - 1] = '\n';
    for (int lines = 0; lines < AMOUNT * 1024; lines++) fwrite(line, sizeof line, 1, stderr);
}
