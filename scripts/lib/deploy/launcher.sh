# shellcheck shell=bash
# Runs the image's entry point with a "java" that prints its arguments.

# expect_java_options JAVA_OPTS EXPECTED: each argument that Java should get for it, in angle brackets.
expect_java_options() {
  local arguments
  arguments=$(JAVA_OPTS=$1 PATH=$RUN_DIR/launcher:$PATH bash scripts/image/forebay serve)
  arguments=${arguments#*'<-Dforebay.admin.host=0.0.0.0>'}
  expect_equal "the options for $(printf %q "$1")" "$2" "${arguments%'<-jar>'*}"
}

# expect_launch COMMAND TAKES_JAVA_OPTS: it must also find the image's configuration without an option.
expect_launch() {
  local arguments takes=no
  arguments=$(JAVA_OPTS=-Xmx9g PATH=$RUN_DIR/launcher:$PATH bash scripts/image/forebay "$1")
  [[ $arguments == *'<-Dforebay.config=/etc/forebay/forebay.yaml>'*"<$1>" ]] ||
    fail "'forebay $1' should default to the image's configuration, but runs Java with $arguments"
  if [[ $arguments == *'<-Xmx9g>'* ]]; then takes=yes; fi
  expect_equal "whether 'forebay $1' takes JAVA_OPTS" "$2" "$takes"
}

check_launcher() {
  mkdir "$RUN_DIR/launcher"
  printf '#!/bin/sh\nprintf "<%%s>" "$@"\n' >"$RUN_DIR/launcher/java"
  chmod +x "$RUN_DIR/launcher/java"

  expect_launch serve yes
  expect_launch check yes
  local command
  for command in outbox events tenants split tail audit whoami; do expect_launch "$command" no; done

  expect_java_options '' ''
  expect_java_options $' \r\n' ''
  expect_java_options $'-Da=1  -Db=2\t-Dc=3' '<-Da=1><-Db=2><-Dc=3>'
  expect_java_options $'-Da=1\n-Db=2\n' '<-Da=1><-Db=2>'
  expect_java_options $'\r\n-Da=1\r\n\r\n  -Db=2\r\n' '<-Da=1><-Db=2>'
  expect_java_options $'-Da=1 \\\n-Db=2 \\\r\n-Dc=3' '<-Da=1><-Db=2><-Dc=3>'
  expect_java_options $'# The heap\n-Xmx1g # for now\n-Da=#1' '<-Xmx1g><-Da=#1>'
  expect_java_options $'-Xlog:gc*\n* -Da=\\d' '<-Xlog:gc*><*><-Da=\d>'
}
