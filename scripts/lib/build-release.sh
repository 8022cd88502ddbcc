#!/usr/bin/env bash
# Builds target/releases/COMMIT.jar from the repository's history, unless it is there already.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/processes.sh"
cd "$PROJECT_DIR"
jar=target/releases/$1.jar
[[ ! -f $jar ]] || exit 0

git cat-file -e "$1" || fail "the tests need the repository's history: git fetch --unshallow"
use_temporary_run_dir release
git archive "$1" pom.xml config src/main | tar -x -C "$RUN_DIR"
./mvnw -B -q -Dmaven.test.skip --file "$RUN_DIR/pom.xml" package
mkdir -p target/releases
mv "$RUN_DIR/target/forebay.jar" "$jar"
