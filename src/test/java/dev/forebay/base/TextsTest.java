package dev.forebay.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class TextsTest {
    @Property(seed = "1", tries = 300)
    void mendedTextIsStorable(
            @ForAll @Chars({'a', '\0', '\uD83D', '\uDE00'}) @StringLength(min = 1, max = 12) String text) {
        String mended = Texts.mend(text, 8);

        assertThat(Texts.flaw(mended, 8)).isNull();
        assertThat(new String(mended.getBytes(UTF_8), UTF_8)).isEqualTo(mended);
    }
}
