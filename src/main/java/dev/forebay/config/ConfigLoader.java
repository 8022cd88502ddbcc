package dev.forebay.config;

import dev.forebay.config.yaml.ConfigException;
import dev.forebay.config.yaml.FileReads;
import dev.forebay.config.yaml.Placeholders;
import dev.forebay.config.yaml.Setting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Turns a YAML file into a {@link Config}, or into a {@link ConfigException} that lists all its mistakes. */
public final class ConfigLoader {
    private ConfigLoader() {}

    record Reading(Config config, Setting root) {}

    public static Config load(Path file, Map<String, String> environment) {
        return read(file, environment, new FileReads()).config();
    }

    static Reading read(Path file, Map<String, String> environment, FileReads files) {

        Setting root = Setting.root(compose(file, files), new Placeholders(environment, file, files));
        Config config = Config.read(root);
        root.finish();
        return new Reading(config, root);
    }

    /** Nodes keep each scalar as it was typed, so a secret such as 0123 or "no" stays what it is. */
    private static Node compose(Path file, FileReads files) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setMaxAliasesForCollections(10_000);
        String text = textOf(file, files);
        StreamReader reader = new StreamReader(text);
        try {
            Node document = new FiniteComposer(reader, options).getSingleNode();
            if (document == null) {
                throw unreadable("the file is empty");
            }
            return document;
        } catch (MarkedYAMLException e) {
            throw unreadable(describe(e, text));
        } catch (ReaderException e) {
            throw unreadable("line %d has the character U+%04X, which YAML does not allow"
                    .formatted(firstLineWith(e.getCodePoint(), text), e.getCodePoint()));
        } catch (YAMLException | IllegalArgumentException e) {
            throw unreadable(
                    "line " + (reader.getLine() + 1) + ", or one just before it, is not valid YAML: " + e.getMessage());
        }
    }

    private static String textOf(Path file, FileReads files) {
        try (Reader in = new UnicodeReader(new ByteArrayInputStream(files.read(file)))) {
            StringWriter text = new StringWriter();
            in.transferTo(text);
            return text.toString();
        } catch (NoSuchFileException e) {
            throw unreadable("the file does not exist");
        } catch (CharacterCodingException e) {
            throw unreadable("the file is not UTF-8; save it as UTF-8");
        } catch (IOException e) {
            throw unreadable("the file cannot be read: " + e.getMessage());
        }
    }

    /** The parser's own message quotes the line, which may contain a secret. */
    private static String describe(MarkedYAMLException e, String text) {
        String problem = e.getProblem().replaceFirst("(undefined alias) .*", "$1; quote a value that starts with *");
        String hint = problem.endsWith("but got {") ? "; inside { } or [ ], write \"${VAR}\" in quotes" : "";
        if (hint.isEmpty() && text.indexOf(Setting.NO_BREAK_SPACE) >= 0) {
            hint = "; line " + firstLineWith(Setting.NO_BREAK_SPACE, text)
                    + " has a no-break space, which may be the cause";
        }
        return "line " + (e.getProblemMark().getLine() + 1) + ", column "
                + (e.getProblemMark().getColumn() + 1) + " is not valid YAML: " + problem + hint;
    }

    private static long firstLineWith(int character, String text) {
        return text.lines().takeWhile(line -> line.indexOf(character) < 0).count() + 1;
    }

    private static ConfigException unreadable(String cause) {
        return new ConfigException(List.of(cause));
    }

    /** SnakeYAML never ends merging a mapping into itself. */
    private static final class FiniteComposer extends Composer {
        FiniteComposer(StreamReader reader, LoaderOptions options) {
            super(new ParserImpl(reader, options), new Resolver(), options);
        }

        @Override
        protected void composeMappingChildren(List<NodeTuple> children, MappingNode mapping) {
            super.composeMappingChildren(children, mapping);
            NodeTuple pair = children.get(children.size() - 1);
            List<Node> values =
                    pair.getValueNode() instanceof SequenceNode list ? list.getValue() : List.of(pair.getValueNode());
            // That is its mark for a node with an alias to itself inside.
            if (pair.getKeyNode().getTag().equals(Tag.MERGE)
                    && values.stream().anyMatch(Node::isTwoStepsConstruction)) {
                int line = pair.getKeyNode().getStartMark().getLine() + 1;
                throw unreadable("line " + line + " merges a mapping into itself");
            }
        }
    }
}
