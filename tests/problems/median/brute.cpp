// Counts the values below each.
#include <cstdio>

long double x[100000];

int main() {
    int n;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%Lf", x + i);
    long double sum = 0;
    for (int i = 0; i < n; i++) {
        int rank = 0;
        for (int j = 0; j < n; j++) rank += x[j] < x[i] || (x[j] == x[i] && j < i);
        sum += x[i] * ((rank == (n - 1) / 2) + (rank == n / 2));
    }
    printf("%.10Lf\n", sum / 2);
}
