import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Uses what typical suites use, so that those classes of the frameworks get archived. */
@DisplayName("rehearsal")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
public class KataRehearsal {
    @org.junit.Test(timeout = 600_000)
    public void four() throws Exception {
        Rehearsal.main(new String[0]);
        org.junit.Assert.assertArrayEquals(new int[] {1}, new int[] {1});
        org.hamcrest.MatcherAssert.assertThat(1, org.hamcrest.CoreMatchers.is(1));
    }

    static Stream<Arguments> words() {
        return Stream.of(Arguments.of("a", 1));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource("ab, 2")
    @MethodSource("words")
    @Order(1)
    void lengths(String word, int length) {
        assertAll(() -> assertEquals(length, word.length(), () -> word));
        assertThrows(AssertionError.class, () -> assertArrayEquals(new int[] {length}, new int[0]));
    }

    @Nested
    class Inner {
        @RepeatedTest(1)
        void lists() {
            assertThat(List.of(1)).containsExactly(1);
            assertThat("a").isEqualTo("a");
        }

        @TestFactory
        Stream<DynamicTest> dynamic() {
            return Stream.of(DynamicTest.dynamicTest("same", () -> assertIterableEquals(List.of(1), List.of(1))));
        }
    }
}
