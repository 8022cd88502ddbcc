package dev.forebay.base;

/** A part of a job that cannot be accepted, by its path. */
public final class InvalidField extends RuntimeException {
    private final String field;
    private final String flaw;

    public InvalidField(String field, String flaw) {
        super(field + " " + flaw, null, false, false);
        this.field = field;
        this.flaw = flaw;
    }

    public String field() {
        return field;
    }

    public String flaw() {
        return flaw;
    }

    /** The same fault, seen from the enclosing value. */
    public InvalidField under(String parent) {
        return parent.isEmpty()
                ? this
                : new InvalidField(
                        field.isEmpty() || field.startsWith("[") ? parent + field : parent + "." + field, flaw);
    }
}
