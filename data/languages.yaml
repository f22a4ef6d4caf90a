# The languages that stonemill builds and runs. docs/languages.md describes the keys, and how to add to this table.
cpp:
  name: C++
  priority: 1000
  files: '*.cc *.cpp *.cxx *.c++ *.C'
  compile: >-
    g++ -std=gnu++23 -O2 -static -DONLINE_JUDGE -w -fmax-errors=1 -I{path} -o {binary} {files}
    -lrt -Wl,--whole-archive -lpthread -Wl,--no-whole-archive
  sanitize: >-
    g++ -std=gnu++23 -O2 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DONLINE_JUDGE -w -fmax-errors=1
    -I{path} -o {binary} {files} -pthread
  trace: &trace -fsanitize-coverage=trace-pc,trace-cmp
  run: '{binary}'
  version: g++ --version
  imports: &include '#\s*include\s*[^<\s]'
  dmoj: CPP20 CPP17 CPP23 CPP14 CPP11 CLPP20 CLPP17 CLANGX
c:
  name: C
  priority: 950
  files: '*.c'
  compile: gcc -std=gnu17 -O2 -static -DONLINE_JUDGE -w -fmax-errors=1 -I{path} -o {binary} {files} -lm -pthread
  sanitize: >-
    gcc -std=gnu17 -O2 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DONLINE_JUDGE -w -fmax-errors=1
    -I{path} -o {binary} {files} -lm -pthread
  trace: *trace
  run: '{binary}'
  version: gcc --version
  imports: *include
  dmoj: C11 C C23 CLANG
python2:
  name: Python 2
  priority: 860
  files: '*.py *.py2'
  shebang: '^#!.*python2'
  shebang_files: '*.py'
  compile: |-
    {python2} -c "import sys; [compile(open(name, 'U').read(), name, 'exec') for name in sys.argv[1:]]" {files}
  run: '{python2} -B {mainfile}'
  imports: ''
  dmoj: PYPY PY2
  startup: 1
python3:
  name: Python
  priority: 850
  files: '*.py *.py3'
  compile: |-
    {python} -c "import sys; [compile(open(name, 'rb').read(), name, 'exec') for name in sys.argv[1:]]" {files}
  run: '{python} -B {mainfile}'
  imports: ''
  dmoj: PYPY3 PY3
  startup: 1
java:
  name: Java
  priority: 800
  files: '*.java'
  compile: javac -encoding UTF-8 -nowarn -Xmaxerrs 1 -d {path} {files}
  run: java -Dfile.encoding=UTF-8 -DONLINE_JUDGE=true -XX:+UseSerialGC -Xss64m -cp {path} {mainclass}
  version: javac -version
  dmoj: JAVA JAVA17 JAVA15 JAVA11 JAVA8
  startup: 2
csharp:
  name: C#
  priority: 700
  files: '*.cs'
  compile: >-
    MONO_DISABLE_SHARED_AREA=1 mcs -optimize+ -warn:0 -define:ONLINE_JUDGE -r:System.Numerics -out:{binary}.exe {files}
  run: MONO_DISABLE_SHARED_AREA=1 mono {binary}.exe
  version: mcs --version
  imports: ''
  dmoj: MONOCS
  startup: 2
haskell:
  name: Haskell
  priority: 600
  files: '*.hs'
  compile: ghc -O2 -v0 -w -outputdir {temporary} -o {binary} {files}
  run: '{binary}'
  version: ghc --version
  imports: ''
  dmoj: HASK
rust:
  name: Rust
  priority: 575
  files: '*.rs'
  compile: >-
    rustc -C opt-level=3 --edition 2021 --cfg ONLINE_JUDGE --crate-name program --cap-lints allow --error-format short
    -o {binary} {mainfile}
  run: '{binary}'
  version: rustc --version
  imports: 'mod\s+\w+\s*;|include\w*!|env!'
  dmoj: RUST
javascript:
  name: JavaScript
  priority: 500
  files: '*.js'
  compile: node --check {mainfile}
  run: node --stack-size=7000 --max-old-space-size={memlim} {mainfile}
  version: node --version
  imports: ''
  dmoj: NODEJS V8JS
  startup: 1
go:
  name: Go
  priority: 400
  files: '*.go'
  compile: GOCACHE={temporary}/cache GOPATH={temporary}/path GO111MODULE=off CGO_ENABLED=0 go build -o {binary} {files}
  run: '{binary}'
  version: go version
  imports: 'go:embed|"\.\.?/'
  dmoj: GO
kotlin:
  name: Kotlin
  priority: 250
  files: '*.kt'
  compile: XDG_CACHE_HOME={temporary} kotlinc -nowarn -include-runtime -d {binary}.jar {files}
  run: java -Dfile.encoding=UTF-8 -DONLINE_JUDGE=true -XX:+UseSerialGC -Xss64m -cp {binary}.jar {mainclass}
  version: kotlinc -version
  imports: ''
  dmoj: KOTLIN
  startup: 2
bash:
  name: Bash
  priority: 110
  files: '*.bash *.sh'
  shebang: '^#!.*bash'
  shebang_files: '*.sh'
  run: bash {mainfile}
  startup: 1
shell:
  name: Shell
  priority: 100
  files: '*.sh'
  run: sh {mainfile}
  startup: 1
