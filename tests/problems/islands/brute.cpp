// Spreads the greatest label until nothing changes.
#include <cstdio>

int label[1002][1002];

int main() {
    int n, m, islands = 0;
    scanf("%d %d", &n, &m);
    for (int cell = 0; cell < n * m; cell++) {
        char kind;
        scanf(" %c", &kind);
        label[1 + cell / m][1 + cell % m] = kind == '#' ? cell + 1 : 0;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int cell = 0; cell < n * m; cell++) {
            const int r = 1 + cell / m, c = 1 + cell % m, near[] = {label[r - 1][c], label[r + 1][c], label[r][c - 1], label[r][c + 1]};
            for (int other : near)
                if (label[r][c] && other > label[r][c]) label[r][c] = other, changed = true;
        }
    }
    for (int cell = 0; cell < n * m; cell++) islands += label[1 + cell / m][1 + cell % m] == cell + 1;
    printf("%d\n", islands);
}
