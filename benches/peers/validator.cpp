// A validator for each script in benches/scripts, as a problem setter would write it by hand: validator NAME < input
// It is as strict as the script, and exits with 1 at the first fault.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

static const long long MILLION = 1000000, BILLION = 1000 * MILLION;
static int next;

static void require(bool holds) { if (!holds) std::exit(1); }
static bool skip(int byte) { return next == byte && (next = getchar_unlocked(), true); }
static void expect(int byte) { require(skip(byte)); }

// Appends up to `most` digits to `value`, and gives their number.
static int digits(unsigned long long &value, int most) {
    int count = 0;
    for (; next >= '0' && next <= '9'; next = getchar_unlocked()) {
        require(++count <= most);
        value = value * 10 + (next - '0');
    }
    require(count > 0);
    return count;
}

static unsigned long long natural(int most_digits) {
    unsigned long long value = 0;
    if (!skip('0')) digits(value, most_digits);
    return value;
}

static long long integer(long long least, long long most, int blank) {
    bool is_negative = skip('-');
    unsigned long long size = natural(19);
    require(size <= 1ULL << 62 && (size > 0 || !is_negative));
    long long value = is_negative ? -(long long)size : size;
    require(least <= value && value <= most);
    expect(blank);
    return value;
}

static void coordinate(int blank) {
    skip('-');
    unsigned long long millionths = natural(4);
    for (int places = skip('.') ? digits(millionths, 6) : 0; places < 6; places++) millionths *= 10;
    require(millionths <= 1000 * MILLION);
    expect(blank);
}

static void list(long long n, long long least, long long most) {
    while (n--) integer(least, most, n ? ' ' : '\n');
}

int main(int count, char **arguments) {
    std::string name = count == 2 ? arguments[1] : "";
    next = getchar_unlocked();
    if (name == "list") {
        long long n = integer(1, BILLION, ' ');
        integer(1, n, '\n');
        list(n, -BILLION, BILLION);
    } else if (name == "edges" || name == "asserts") {
        bool has_weights = name == "edges";
        for (long long n = integer(MILLION / 10, MILLION, ' '), m = integer(1, BILLION, '\n'); m--;) {
            long long u = integer(1, n, ' '), v = integer(1, n, has_weights ? ' ' : '\n');
            if (has_weights) integer(-BILLION, BILLION, '\n');
            else require(u != v);
        }
    } else if (name == "cases") {
        for (long long t = integer(1, BILLION, '\n'); t--;) list(integer(1, 10, '\n'), 1, BILLION);
    } else if (name == "arrays") {
        for (long long n = integer(1, BILLION, '\n'), last = 1; n--;) last = integer(last, BILLION * BILLION, n ? ' ' : '\n');
    } else if (name == "unique") {
        std::vector<std::pair<int, int>> points;
        for (long long n = integer(1, BILLION, '\n'); n--;) {
            int x = integer(1, MILLION, ' ');
            points.emplace_back(x, integer(1, MILLION, '\n'));
        }
        std::sort(points.begin(), points.end());
        require(std::adjacent_find(points.begin(), points.end()) == points.end());
    } else if (name == "words") {
        for (long long n = integer(1, BILLION, '\n'); n--; expect('\n')) {
            int letters = 0;
            for (; next >= 'a' && next <= 'z'; next = getchar_unlocked()) require(++letters <= 20);
            require(letters > 0);
        }
    } else if (name == "names") {
        std::vector<std::string> names(integer(1, BILLION, '\n'));
        for (std::string &word : names) {
            for (; next >= 'a' && next <= 'z'; next = getchar_unlocked()) word += char(next);
            require(!word.empty() && word.size() <= 20);
            expect('\n');
        }
        std::sort(names.begin(), names.end());
        require(std::adjacent_find(names.begin(), names.end()) == names.end());
    } else if (name == "floats") {
        for (long long n = integer(1, BILLION, '\n'); n--; coordinate('\n')) coordinate(' ');
    } else {
        return 2;
    }
    require(next == EOF);
}
