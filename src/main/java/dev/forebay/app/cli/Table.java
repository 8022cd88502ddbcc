package dev.forebay.app.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Aligned columns. It can be printed in instalments, in which a column only ever widens. */
public final class Table {
    /** A longer cell is shown whole, but pushes only its own line out of true. */
    private static final int WIDEST_COLUMN = 64;

    private final int[] widths;
    private final List<List<String>> unprinted = new ArrayList<>();

    public Table(String... firstRow) {
        widths = new int[firstRow.length];
        add(firstRow);
    }

    public void add(String... cells) {
        List<String> row = Stream.of(cells).map(Printable::text).toList();
        for (int i = 0; i < widths.length; i++) {
            widths[i] = Math.max(widths[i], Math.min(row.get(i).length(), WIDEST_COLUMN));
        }
        unprinted.add(row);
    }

    public void printTo(Output output) {
        for (List<String> row : unprinted) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i))
                        .append(" ".repeat(Math.max(0, widths[i] - row.get(i).length()) + 2));
            }
            output.line(line.toString().stripTrailing());
        }
        unprinted.clear();
    }
}
