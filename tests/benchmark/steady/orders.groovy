class Order {
    def customer, count, cents

    def total() { count * cents }
}

def orders = (0..<2000).collect { new Order(customer: "customer ${it % 50}".toString(), count: 1 + it % 7, cents: 99 + it) }

def steps(number) {
    def count = 0
    while (number != 1) {
        number = number % 2 == 0 ? number.intdiv(2) : 3 * number + 1
        count++
    }
    count
}

Steady.repeat {
    def sales = orders.findAll { it.count > 1 }.groupBy { it.customer }.collect { name, own -> own.sum { it.total() } }
    sales.max() + (1..1000).sum { steps(it) }
}
