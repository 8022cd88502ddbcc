package dev.forebay.config.yaml;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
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

/** Parses a file into its root {@link Setting}. */
public final class YamlFile {
    private YamlFile() {}

    /** Throws a {@link ConfigException} if the file is not one YAML document. */
    public static Setting read(Path file, Map<String, String> environment, FileReads files) {
        return parse(textOf(file, files), new Placeholders(environment, file, files));
    }

    /** As {@link #read}, for a text that is at hand. */
    public static Setting parse(String text, Placeholders placeholders) {
        return Setting.root(new Typed(compose(text), text), placeholders);
    }

    /** Nodes keep each scalar as it was typed, so a secret such as 0123 or "no" stays what it is. */
    private static Node compose(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setMaxAliasesForCollections(10_000);
        StreamReader reader = new StreamReader(text);
        try {
            return onlyDocumentOf(new FiniteComposer(reader, options));
        } catch (MarkedYAMLException e) {
            throw unreadable(SyntaxErrors.describe(e, text));
        } catch (ReaderException e) {
            throw unreadable("line %d has the character U+%04X, which YAML does not allow"
                    .formatted(SyntaxErrors.firstLineWith(e.getCodePoint(), text), e.getCodePoint()));
        } catch (YAMLException | IllegalArgumentException e) {
            // Only a YAMLException, which names a limit, is sure not to quote the file.
            String cause = e instanceof YAMLException ? e.getMessage() : SyntaxErrors.QUOTE_IT;
            throw unreadable("line " + (reader.getLine() + 1) + ", or one just before it, is not valid YAML: " + cause);
        }
    }

    /** Templates leave a {@code ---} with nothing after it. */
    private static Node onlyDocumentOf(Composer composer) {
        List<Node> documents = new ArrayList<>();
        while (composer.checkNode()) {
            Node document = composer.getNode();
            if (!document.getTag().equals(Tag.NULL)) {
                documents.add(document);
            }
        }
        if (documents.isEmpty()) {
            throw unreadable("the file is empty");
        }
        if (documents.size() > 1) {
            int line = documents.get(1).getStartMark().getLine() + 1;
            throw unreadable("line " + line + " starts a second document; remove the --- before it");
        }
        return documents.get(0);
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
