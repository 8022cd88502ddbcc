package dev.forebay.config.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlaceholdersTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a-${SET}-b      | a-one-b
            ${SET:-other}   | one
            ${UNSET:-other} | other
            ${EMPTY:-other} | other
            $${SET}         | ${SET}
            ${NESTED}       | ${SET}$1
            """)
    void expands(String text, String expanded) {
        assertThat(expand(text)).isEqualTo(expanded);
    }

    @Test
    void aFileIsFoundBesideTheConfigurationAndLosesItsLastLineBreak() throws IOException {
        Files.writeString(folder.resolve("token"), "\uFEFFsecret\r\n");

        assertThat(expand("${file:token}")).isEqualTo("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ${UNSET}     | UNSET, which is not set
            ${SET        | never closed
            ${a b}       | is none of
            ${file:none} | cannot be read
            """)
    void aFaultIsExplained(String text, String explanation) {
        assertThatThrownBy(() -> expand(text)).hasMessageContaining(explanation);
    }

    private String expand(String text) {
        return new Placeholders(
                        Map.of("SET", "one", "EMPTY", "", "NESTED", "${SET}$1"),
                        folder.resolve("forebay.yaml"),
                        new FileReads())
                .expand(text);
    }
}
