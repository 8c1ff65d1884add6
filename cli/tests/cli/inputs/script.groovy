// Closures, traits, operators and missing methods, all through Groovy's call sites.
trait Named {
    String greet() { "I am ${name}" }
}

class Money implements Named, Comparable<Money> {
    String name
    BigDecimal amount

    Money plus(Money other) { new Money(name: name + other.name, amount: amount + other.amount) }
    int compareTo(Money other) { amount <=> other.amount }
    def methodMissing(String method, arguments) { "$method${arguments.toList()}" }
}

def purse = (1..5).collect { new Money(name: "m$it", amount: it * 7 % 5 / 8) }
println purse.sort(false)*.name
println purse.sum().with { "${greet()} and have $amount" }
println purse.max().spend(1, 'two')
println((1..30).groupBy { it % 4 }.collectEntries { key, values -> [key, values.sum()] })
println 'a1b22c333'.replaceAll(/\d+/) { it.size() }
try {
    purse[9].name
} catch (NullPointerException thrown) {
    println thrown.message
}
