package dev.forebay.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.config.Filter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitFilterTest {
    @Test
    void eitherConditionIsEnough() {
        Filter matching = SplitFilter.parse(Json.tree("{\"match\": {\"a\": \"^x\"}, \"when\": null}"), false);
        Filter computing = SplitFilter.parse(Json.tree("{\"match\": null, \"when\": \".a\"}"), false);

        assertThat(matching.match().get("a").pattern()).isEqualTo("^x");
        assertThat(matching.when()).isNull();
        assertThat(computing.match()).isEmpty();
        assertThat(computing.when()).isNotNull();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            {} => match or when is required
            {"match": {}} => match or when is required
            {"match": ["a"]} => match must be an object
            {"match": {"a": 1}} => match.a must be a string
            {"match": {"a": "("}} => match.a is not a usable regular expression
            {"when": true} => when must be a string
            {"when": ".a |"} => when is not a jq expression
            {"when": "nope"} => when is not a usable jq expression
            """)
    void aMistakeIsNamedWithItsField(String split, String mistake) {
        assertThatThrownBy(() -> SplitFilter.parse(Json.tree(split), false))
                .isInstanceOf(InvalidField.class)
                .hasMessageStartingWith(mistake);
    }
}
