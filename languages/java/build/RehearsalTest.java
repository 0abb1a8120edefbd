import org.junit.jupiter.api.Assertions;

/** Makes both of JUnit's engines load their classes, for the archive. */
public class RehearsalTest {
    @org.junit.Test
    public void four() {
        org.junit.Assert.assertEquals(4, 2 + 2);
    }

    @org.junit.jupiter.api.Test
    void five() {
        Assertions.assertEquals(5, 2 + 3);
        Assertions.assertThrows(NumberFormatException.class, () -> Integer.parseInt("five"));
    }
}
