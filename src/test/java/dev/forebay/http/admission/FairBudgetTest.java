package dev.forebay.http.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FairBudgetTest {
    private static final int LIMIT = 1000;
    private static final int SMALL = 10;

    private final AtomicBoolean isOpen = new AtomicBoolean(true);
    private final FairBudget budget = new FairBudget(LIMIT, SMALL, isOpen::get);
    private final List<String> granted = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 40})
    void greedyPartiesLeaveRoomForAQuietOne(int parties) {
        for (int round = 0; round < 100; round++) {
            for (int party = 0; party < parties; party++) {
                ask("greedy-" + party, 100);
            }
        }

        assertThat(budget.waiting()).isPositive();
        assertThat(budget.claim("quiet").tryToHold("", SMALL)).isTrue();
        assertThat(budget.claim("greedy-0").tryToHold("", SMALL)).isTrue();
    }

    @Test
    void roomGoesToThePartyThatHasLeastHoweverManyUsesAnotherHas() {
        List<FairBudget.Claim> held = IntStream.range(0, 20)
                .mapToObj(use -> ask("greedy", "queue-" + use, 200))
                .toList();
        ask("quiet", 200);

        held.get(0).release();

        assertThat(granted).containsExactly("quiet");
    }

    @Test
    void claimsLargerThanTheBudgetGoOneAtATimeInOrderAndBlockNoOther() {
        FairBudget.Claim first = ask("a", 5 * LIMIT);
        FairBudget.Claim second = ask("b", 5 * LIMIT);
        ask("c", 5 * LIMIT);

        assertThat(budget.used()).isEqualTo(5 * LIMIT);
        assertThat(budget.claim("d").tryToHold("", LIMIT / 4)).isTrue();
        first.release();
        assertThat(granted).containsExactly("b");
        second.hold("", 20);
        assertThat(granted).containsExactly("b", "c");
    }

    @Test
    void aClosedBudgetGrantsOnlySmallClaims() {
        isOpen.set(false);
        ask("large", 100);

        assertThat(budget.claim("small").tryToHold("", SMALL)).isTrue();
        assertThat(granted).isEmpty();
        isOpen.set(true);
        budget.grantWaiting();
        assertThat(granted).containsExactly("large");
    }

    @Test
    void atMostOneClaimIsBeyondTheLimitAndEveryWaiterIsServedInTheEnd() {
        Random random = new Random(14);
        Map<FairBudget.Claim, Integer> holding = new LinkedHashMap<>();
        int asked = 0;
        int released = 0;
        while (asked < 20_000 || !holding.isEmpty()) {
            if (asked < 20_000 && (holding.isEmpty() || random.nextInt(100) < 51)) {
                FairBudget.Claim claim = budget.claim("party-" + random.nextInt(4));
                int size = 1 + random.nextInt(random.nextBoolean() ? SMALL : random.nextBoolean() ? 100 : 2 * LIMIT);
                Runnable hold = () -> holding.put(claim, size);
                asked++;
                if (claim.ask("use-" + random.nextInt(3), size, hold)) {
                    hold.run();
                }
            } else {
                FairBudget.Claim over = List.copyOf(holding.keySet()).get(random.nextInt(holding.size()));
                holding.remove(over);
                over.release();
                released++;
            }
            long sum = holding.values().stream().mapToLong(size -> size).sum();
            assertThat(budget.used()).isEqualTo(sum);
            assertThat(sum
                            - holding.values().stream()
                                    .mapToLong(size -> size)
                                    .max()
                                    .orElse(0))
                    .isLessThanOrEqualTo(LIMIT);
        }

        assertThat(released).isEqualTo(asked);
    }

    private FairBudget.Claim ask(String party, long size) {
        return ask(party, "", size);
    }

    private FairBudget.Claim ask(String party, String use, long size) {
        FairBudget.Claim claim = budget.claim(party);
        claim.ask(use, size, () -> granted.add(party));
        return claim;
    }
}
