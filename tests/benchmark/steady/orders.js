var orders = [];
for (var index = 0; index < 2000; index++) {
    orders.push({ customer: "customer " + (index % 50), count: 1 + (index % 7), cents: 99 + index });
}

function steps(number) {
    for (var count = 0; number !== 1; count++) number = number % 2 === 0 ? number / 2 : 3 * number + 1;
    return count;
}

Packages.Steady.repeat(function () {
    var sales = {}, sum = 0;
    orders.filter(function (order) { return order.count > 1; }).forEach(function (order) {
        sales[order.customer] = (sales[order.customer] || 0) + order.count * order.cents;
    });
    for (var number = 1; number <= 1000; number++) sum += steps(number);
    return Math.max.apply(null, Object.keys(sales).map(function (name) { return sales[name]; })) + sum;
});
