package dev.forebay.app.cli;

import picocli.CommandLine.Parameters;

/** The two arguments that name one row. */
final class RowArguments {
    @Parameters(index = "0", paramLabel = "QUEUE", description = "The row's queue.")
    String queue = "";

    @Parameters(index = "1", paramLabel = "SEQ", description = "The row's number, as `list` shows it.")
    long seq;

    String path() {
        return ApiClient.path("outbox", queue, seq);
    }
}
