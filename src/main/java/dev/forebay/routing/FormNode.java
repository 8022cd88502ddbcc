package dev.forebay.routing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * A form whose {@code payload} field has JSON. That JSON's fields can be looked up in it, and yet whatever takes it as a
 * whole, such as {@code .} or {@code keys}, gets the form alone.
 */
@SuppressWarnings("unchecked") // It inherits the loose signature of deepCopy.
final class FormNode extends ObjectNode {
    private final transient JsonNode payload;

    FormNode(ObjectNode form, JsonNode payload) {
        super(JsonNodeFactory.instance);
        this.payload = payload;
        setAll(form);
    }

    @Override
    public JsonNode get(String name) {
        JsonNode own = super.get(name);
        return own != null ? own : payload.get(name);
    }
}
