package dev.forebay.tenant;

import dev.forebay.base.Texts;
import dev.forebay.body.Form;
import dev.forebay.job.JobOptions;
import org.jspecify.annotations.Nullable;

/** What a tenant may be called, and how its name stands in a path. */
public final class TenantNames {
    /** A name is also the id of a group. */
    public static final int MAX_LENGTH = JobOptions.MAX_GROUP_LENGTH;

    private TenantNames() {}

    /** Why the text cannot be a name, or null if it can. */
    public static @Nullable String flaw(String name) {
        if (name.equals(".") || name.equals("..")) {
            return "must not be one or two dots, which a URL cannot carry";
        }
        String flaw = Texts.flaw(name, MAX_LENGTH);
        // A form's field drops these, and would then mean another tenant.
        return flaw == null
                        && (isSpace(name.charAt(0))
                                || isSpace(name.charAt(name.length() - 1))
                                || name.chars().anyMatch(Character::isISOControl))
                ? "must have no control character, and no space at either end"
                : flaw;
    }

    /** Takes a segment of a path as it was sent. Null if it has a broken escape, or is not UTF-8. */
    public static @Nullable String decode(String segment) {
        return Form.decode(segment.replace("+", "%2B"));
    }

    private static boolean isSpace(char character) {
        return Character.isSpaceChar(character) || character == '\uFEFF';
    }
}
