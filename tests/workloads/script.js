// A little of everything that Rhino does: closures, regular expressions, JSON and calls into Java.
function primes(limit) {
    var isComposite = [], found = [];
    for (var n = 2; n < limit; n++) {
        if (!isComposite[n]) {
            found.push(n);
            for (var multiple = n * n; multiple < limit; multiple += n) isComposite[multiple] = true;
        }
    }
    return found;
}
print("primes", primes(60000).length);

function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
print("fibonacci", fibonacci(25));

function Tree(depth) {
    if (depth > 0) { this.left = new Tree(depth - 1); this.right = new Tree(depth - 1); }
}
Tree.prototype.size = function () { return this.left ? 1 + this.left.size() + this.right.size() : 1; };
print("tree", new Tree(14).size());

var text = primes(3000).map(function (n) { return "w" + (n % 17).toString(36); }).join(" "), counts = {};
text.replace(/w(\w)/g, function (word, letter) { counts[letter] = (counts[letter] || 0) + 1; });
print(JSON.stringify(JSON.parse(JSON.stringify(counts)), Object.keys(counts).sort()));
print([0.1 + 0.2, 1e21, Math.sqrt(2), (255.5).toString(16), new Date(0).toISOString()].join(" "));

var list = new java.util.ArrayList();
["pear", "fig", "banana"].forEach(function (fruit) { list.add(fruit); });
java.util.Collections.sort(list, new java.util.Comparator({ compare: function (a, b) { return a.length() - b.length(); } }));
print(list, new java.math.BigInteger("7").pow(40));
try { list.get(9); } catch (thrown) { print(thrown.javaException); }
try { null.x; } catch (thrown) { print(thrown.name, thrown.lineNumber); }
