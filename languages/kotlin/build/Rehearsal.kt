// Uses what typical programs use, so that those classes of the compiler and the library get archived.
import java.util.PriorityQueue
import kotlin.math.sqrt

sealed interface Shape
data class Square(val side: Int) : Shape
object Dot : Shape
enum class Colour { RED, GREEN }

class Tally<T>(private val items: MutableList<T> = mutableListOf()) {
    val size by lazy { items.size }
    operator fun plusAssign(item: T) { items.add(item) }
    companion object { const val LIMIT = 10 }
}

fun Shape.area(): Double = when (this) {
    is Square -> sqrt(side.toDouble())
    Dot -> 0.0
}

tailrec fun gcd(a: Long, b: Long): Long = if (b == 0L) a else gcd(b, a % b)

fun main() {
    System.setIn("3 4\n".byteInputStream())
    val (rows, columns) = readln().trim().split(" ").map { it.toInt() }
    val grid = Array(rows) { row -> IntArray(columns) { row * it } }
    var total = 0
    for (row in 0 until rows) for (cell in grid[row].indices.reversed()) total += grid[row][cell]
    while (total > Tally.LIMIT) total--
    val words = Regex("[a-z]+").findAll("b a b").map { it.value }.toList()
    val counts: Map<String, Int> = words.groupBy { it }.mapValues { (_, same) -> same.size }
    val tally = Tally<Colour>().apply { this += Colour.RED }
    val heap = PriorityQueue<Int>(compareByDescending { it }).also { it.addAll(setOf(1, 2)) }
    val parsed = try { "x".toInt() } catch (error: NumberFormatException) { null }
    check(counts.keys.sorted() == listOf("a", "b")) { "unexpected $counts" }
    println("${Square(total).area()} ${gcd(4, 6)} ${tally.size} ${heap.peek()} ${parsed ?: "%d".format(0)}")
}
