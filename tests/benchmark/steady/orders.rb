Order = Struct.new(:customer, :count, :cents) do
  def total
    count * cents
  end
end

ORDERS = (0...2000).map { |index| Order.new("customer #{index % 50}", 1 + index % 7, 99 + index) }

def steps(number)
  count = 0
  while number != 1
    number = number.even? ? number / 2 : 3 * number + 1
    count += 1
  end
  count
end

Java::Steady.repeat do
  sales = ORDERS.select { |order| order.count > 1 }.group_by(&:customer).map { |_, own| own.sum(&:total) }
  sales.max + (1..1000).sum { |number| steps(number) }
end
