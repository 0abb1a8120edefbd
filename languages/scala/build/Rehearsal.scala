// Uses what typical programs use, so that those classes of the compiler and the library get archived.
import scala.annotation.tailrec
import scala.collection.mutable
import scala.util.Try

enum Shape:
  case Square(side: Int)
  case Dot

trait Named { def name: String }
case class Person(name: String, age: Int = 0) extends Named

extension (shape: Shape)
  def area: Double = shape match
    case Shape.Square(side) if side > 0 => math.pow(side, 2)
    case _ => 0

@tailrec def gcd(a: Long, b: Long): Long = if b == 0 then a else gcd(b, a % b)

object Rehearsal {
  lazy val people = List(Person("b", 2), Person("a"))

  def main(args: Array[String]): Unit = {
    val line = Console.withIn(new java.io.StringReader("3 4\n"))(scala.io.StdIn.readLine())
    val Array(rows, columns) = line.split(" ").map(_.toInt)
    val grid = Array.fill(rows, columns)(1)
    val counts = mutable.Map[String, Int]().withDefaultValue(0)
    for (word <- "[a-z]+".r.findAllIn("b a b")) counts(word) += 1
    val cells = for { row <- 0 until rows; cell <- grid(row) if cell > 0 } yield cell
    var total = cells.foldLeft(0)(_ + _)
    while (total > 10) total -= 1
    val names = mutable.ArrayBuffer.from(people.sortBy(_.age).map(_.name)).toVector
    assert(names.toSet == counts.keySet, "unexpected " + names.zipWithIndex.toMap)
    println(s"${names.mkString(" ")} ${gcd(4, 6)} ${Try("x".toInt).getOrElse(BigInt(2).pow(70))}")
    println(f"${Shape.Square(total).area}%.2f")
  }
}
