package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.AbstractList;
import java.util.function.IntFunction;

/** Arrays that look at the clock as they are read, which lets a loop inside the library be stopped. */
final class TimedArray extends AbstractList<JsonNode> {
    private final Clock clock = Budget.current().clock;
    private final int size;
    private final IntFunction<JsonNode> elements;

    private TimedArray(int size, IntFunction<JsonNode> elements) {
        this.size = size;
        this.elements = elements;
    }

    /** Anything but an array is given back as it is. */
    static JsonNode of(JsonNode value) {
        return value.isArray() ? of(value.size(), value::get) : value;
    }

    static JsonNode of(int size, IntFunction<JsonNode> elements) {
        return new ArrayNode(JsonNodeFactory.instance, new TimedArray(size, elements));
    }

    @Override
    public JsonNode get(int index) {
        JsonNode element = elements.apply(index);
        if (element.isContainerNode()) {
            clock.check();
        } else {
            clock.step();
        }
        return element;
    }

    @Override
    public int size() {
        return size;
    }
}
