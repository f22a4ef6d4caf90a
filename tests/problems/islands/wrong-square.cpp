// Wrong: the grid is taken to be square.
#include <cstdio>

char grid[1002][1003];

int flood(int row, int column) {
    if (grid[row][column] != '#') return 0;
    grid[row][column] = '.';
    int area = 1;
    for (int step = -1; step <= 1; step += 2) area += flood(row + step, column) + flood(row, column + step);
    return area;
}

int main() {
    int n, m, islands = 0;
    scanf("%d %d", &n, &m);
    for (int row = 1; row <= n; row++) scanf("%s", grid[row] + 1);
    for (int row = 1; row <= n; row++)
        for (int column = 1; column <= n; column++) islands += flood(row, column) > 0;
    printf("%d\n", islands);
}
