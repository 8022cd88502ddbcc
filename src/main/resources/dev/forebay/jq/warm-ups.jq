{a: [1, 2.5, "x", null]} | .a[0] += 1 | .b = .a[1:] | .c |= 1 | del(.a[0]) | [paths, ..] | tojson | fromjson
[{a: 1}, {a: 2}] | sort_by(.a) | unique | map(to_entries) | add | . - [1] | contains([1]), index(1)
"aé b" | [test("\\w\\p{L}"; "i"), capture("(?<x>a)"), gsub("[a-z]+"; "\(.)"), split(" ")]
["a", 1] | [@csv, @sh, @uri, @html, (@base64 | @base64d), join(""), (0 | todateiso8601 | fromdateiso8601)]
[limit(1; range(2)), any(1; .), (try (1 | .[]) catch .), (try error({}) catch .)] as [$a] | -$a * 2 % 3 / 1
error("x")
