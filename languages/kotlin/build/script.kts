// Makes the compiler load its classes for scripts.
fun twice(n: Int) = 2 * n
val numbers = args.map { twice(it.length) }
println(numbers.sum())
