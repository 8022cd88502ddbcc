package dev.forebay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.Config;
import dev.forebay.config.ConfigLoader;
import dev.forebay.config.ConfigWarnings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the README and the pages under docs/ from going stale in the ways that a program can see. */
class ManualTest {
    private static final Path README = Path.of("README.md");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?s)```.*?```");
    private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml\n(.*?)```");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:)([^)]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

    @Test
    void everyRelativeLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : Stream.concat(Stream.of(README), pages().stream()).toList()) {
            for (String link : matches(RELATIVE_LINK, proseOf(page))) {
                if (!resolves(page, link)) {
                    broken.add(page + ": " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void readmeLinksToEveryPage() throws IOException {
        assertThat(matches(RELATIVE_LINK, proseOf(README)).stream().map(Path::of))
                .containsAll(pages());
    }

    @Test
    void tutorialsConfigurationLoadsWithoutAWarning(@TempDir Path folder) throws IOException {
        String tutorial = Files.readString(Path.of("docs/tutorial.md"));
        Files.writeString(folder.resolve("password"), "secret\n");
        Path file = Files.writeString(
                folder.resolve("forebay.yaml"), matches(YAML_BLOCK, tutorial).get(0));

        Config config = ConfigLoader.load(file, Map.of());

        assertThat(ConfigWarnings.of(config)).isEmpty();
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("docs"))) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    private static boolean resolves(Path page, String link) throws IOException {
        String[] fileAndAnchor = link.split("#", 2);
        Path target = fileAndAnchor[0].isEmpty() ? page : page.resolveSibling(fileAndAnchor[0]);
        return Files.exists(target)
                && (fileAndAnchor.length == 1 || anchorsOf(target).contains(fileAndAnchor[1]));
    }

    /** GitHub makes a heading's anchor by dropping its punctuation, and joining its words in lower case with hyphens. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return matches(HEADING, proseOf(page)).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String proseOf(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }

    private static List<String> matches(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }
}
