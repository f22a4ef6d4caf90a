#!/usr/bin/env bash
# judges.sh STONEMILL VENV [PROBLEM]...: loads every format of package into the judges' own tools.
# Only their offline commands are run.
set -euo pipefail
stonemill=$(realpath "$1")
PATH=$(realpath "$2")/bin:$PATH
shift 2
packages=$(realpath "$(dirname "$0")")/packages
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# DMOJ and the others run submissions with few rights.
chmod 755 "$work"
cd "$work"
export XDG_CACHE_HOME=$work/cache XDG_CONFIG_HOME=$work/config TMPDIR=$work
# PyPy's young heap is half of the processor's cache, which on some servers is most of the memory limit.
export PYPY_GC_NURSERY=4MB
declare -i passed=0 failed=0
hog=submissions/run_time_error/memory-hog.cpp

# check NAME COMMAND...: the command's output is shown only if it fails.
check() {
    local name=$1 start=$SECONDS
    shift
    if ("$@") >"$work/log" 2>&1; then
        echo "ok: $problem: $name ($((SECONDS - start)) s)"
        passed+=1
    else
        tail -n 60 "$work/log"
        echo "FAILED: $problem: $name"
        failed+=1
    fi
}

# package FORMAT [OPTION]...: makes a package in a fresh folder, and enters it.
package() {
    rm -rf "$work/package"
    "$stonemill" package "${origin[@]}" --format "$@" -o "$work/package/$problem" && cd "$work/package/$problem"
}

verify() { verifyproblem . "$@" | tee "$work/verified" && grep -q ' 0 errors' "$work/verified"; }

kattis() { package kattis "$@" && verify; }

# unzipped FORMAT NAME FOLDER: makes a package as the zip NAME, unpacks that into FOLDER, and enters the package.
unzipped() {
    rm -rf "$work/package"
    "$stonemill" package "$problem" --format "$1" -o "$work/package/$2" && cd "$work/package" &&
        unzip -q "$2" -d "$3" && cd "$problem"
}

# Where it is the kattis package with two more files, that one's verdicts stand for it too.
domjudge() {
    unzipped domjudge upload.zip "$problem" && "$stonemill" package "$problem" --format kattis -o ../kattis || return
    if diff -rq -x domjudge-problem.ini -x problem.html . ../kattis; then verify -p config; else verify; fi
}

kpp() { unzipped kattis "$problem.kpp" . && verify -p config; }

# Where the answers are words, the right ones in capitals must be a wrong answer.
bapc() {
    local words
    package bapc || return
    words=$(grep -h '[a-z]' data/sample/*.ans | sort -u | paste -sd '|' || true)
    if [[ $words ]]; then
        sed -E "s/$words/\\U&/g" submissions/accepted/fast.cpp >submissions/wrong_answer/capitals.cpp
    fi
    bt validate -j 1 -B && bt run -j 1 -B
}

# wrap DIR ARGUMENT...: a validator for problemtools that calls stonemill.
wrap() {
    local folder=$1
    shift
    mkdir -p "$folder"
    printf '#!/bin/sh\n' >"$folder/build"
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "$stonemill" "$@")" >"$folder/run"
    chmod +x "$folder/build" "$folder/run"
}

own_validators() {
    package kattis && rm -r input_validators submissions/time_limit_exceeded &&
        wrap input_validators/stonemill validate "$problem" --protocol kattis &&
        wrap output_validators/stonemill check "$problem" --protocol kattis &&
        echo 'validation: custom' >>problem.yaml && verify -p config data validators submissions
}

# dmoj_gives VERDICT SOURCE: dmoj-cli always exits 0, so its output is read.
dmoj_gives() {
    local verdicts
    dmoj-cli -c "$work/judge.yml" --no-ansi -e CPP17 -- submit "$problem" CPP17 "$2" -tl 1 -ml 262144 >"$work/dmoj" 2>&1
    cat "$work/dmoj"
    verdicts=$(grep -oP 'Test case +\d+ \K[A-Z]+' "$work/dmoj" | sort -u | grep -vx SC | xargs)
    echo "$2: expected $1, found $verdicts"
    [[ $verdicts == "$1" || $1 != AC && $verdicts == "AC $1" ]]
}

dmoj() {
    local source
    package dmoj || return
    printf 'problem_storage_globs: ["%s/*"]\nruntime: {gcc: "%s", "g++17": "%s"}\n' \
        "$work/package" "$(command -v gcc)" "$(command -v g++)" >"$work/judge.yml"
    for source in submissions/accepted/*.cpp; do dmoj_gives AC "$source" || return; done
    for source in submissions/wrong_answer/*.cpp; do dmoj_gives WA "$source" || return; done
    for source in submissions/time_limit_exceeded/*.cpp; do [[ ! -f $source ]] || dmoj_gives TLE "$source" || return; done
    [[ ! -f $hog ]] || dmoj_gives RTE "$hog"
}

# With a fresh note of its latest version, oj doesn't look online.
oj_is_current() {
    mkdir -p "$XDG_CACHE_HOME/online-judge-tools"
    python3 -c 'import importlib.metadata as m, json, time
print(json.dumps({n: {"time": time.time(), "version": m.version(n)} for n in ("online-judge-tools", "online-judge-api-client")}))' \
        >"$XDG_CACHE_HOME/online-judge-tools/pypi.json"
}

oj_test() {
    local wrong judge
    oj_is_current && package oj || return
    wrong=(submissions/wrong_answer/*.cpp)
    judge="$(printf %q "$stonemill") check $problem"
    g++ -O2 -w -o right submissions/accepted/fast.cpp && g++ -O2 -w -o wrong "${wrong[0]}" &&
        oj test -c ./right --tle 1 --mle 256 && oj test -c ./right --judge-command "$judge" &&
        ! oj test -c ./wrong --judge-command "$judge" >/dev/null || return
    [[ -f $hog ]] || return 0
    g++ -O2 -w -o hog "$hog" && ! oj test -c ./hog --mle 256 test/*sample.in >verdicts && grep -w MLE verdicts
}

converted_bapc() { package bapc --allow-loss && bt validate -j 1 -B && bt run -j 1 -B; }

converted_oj() {
    package oj --allow-loss && oj_is_current && g++ -w -o right submissions/accepted/one.cpp &&
        g++ -w -o wrong submissions/wrong_answer/even.cpp && oj test -c ./right --judge-command ./judge &&
        ! oj test -c ./wrong --judge-command ./judge
}

for problem in "$@"; do
    origin=("$problem")
    check "verifyproblem on kattis" kattis
    check "verifyproblem on domjudge" domjudge
    check "verifyproblem on an unzipped .kpp" kpp
    check "verifyproblem with --load 200M" kattis --load 200M
    check "verifyproblem with stonemill's validators" own_validators
    check "bt validate and bt run" bapc
    check "dmoj-cli" dmoj
    check "oj test" oj_test
done
for problem in halves echo; do
    origin=("$packages/$problem")
    check "verifyproblem on its conversion" kattis
    check "bt on its conversion" converted_bapc
    check "dmoj-cli on its conversion" dmoj
    [[ $problem == echo ]] || check "oj on its conversion" converted_oj
done
problem=script
origin=("$packages/echo/input_validators/input.ctd" --reference "$packages/echo/submissions/accepted/same.cpp")
check "bt on its package" converted_bapc
echo "judges: $passed passed, $failed failed"
((passed > 0 && failed == 0))
