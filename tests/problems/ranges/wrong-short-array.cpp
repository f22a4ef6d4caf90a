// Wrong: the array is one too short, which crashes it.
#include <cstdio>
#include <vector>

int n;
std::vector<int> a(100000);
long long tree[100001];

void set(int place, int value) {
    const long long change = (long long)value - a.at(place);
    for (a[place] = value; place <= n; place += place & -place) tree[place] += change;
}

long long sum(int end) { return end ? tree[end] + sum(end & (end - 1)) : 0; }

int main() {
    int queries, x, y;
    char kind[4];
    scanf("%d %d", &n, &queries);
    for (int place = 1; place <= n; place++) scanf("%d", &y), set(place, y);
    while (queries--) {
        scanf("%s %d %d", kind, &x, &y);
        if (kind[1] == 'e') set(x, y);
        else printf("%lld\n", sum(y) - sum(x - 1));
    }
}
