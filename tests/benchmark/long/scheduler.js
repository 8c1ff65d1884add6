// A long run for Rhino: objects, closures, arrays and strings in a simulation of queues.
var seed = 1;
function random(limit) { return (seed = seed * 16807 % 2147483647) % limit; }

function Desk(name) { this.name = name; this.queue = []; this.served = 0; }
Desk.prototype.work = function (done) {
    var job = this.queue[0];
    if (job && --job.effort <= 0) { this.served++; done(this.queue.shift(), this); }
};

var desks = [], tally = {}, checksum = 0;
for (var i = 0; i < 8; i++) desks.push(new Desk("desk" + i));
function record(job, desk) {
    var key = desk.name + ":" + job.kind.toUpperCase();
    tally[key] = (tally[key] || 0) + 1;
}
var ticks = Number(java.lang.System.getProperty("size", "60000"));
for (var tick = 0; tick < ticks; tick++) {
    var shortest = desks.reduce(function (best, desk) { return desk.queue.length < best.queue.length ? desk : best; });
    shortest.queue.push({ effort: 1 + random(12), kind: ["mail", "call", "visit"][random(3)] });
    desks.forEach(function (desk) { desk.work(record); });
}
Object.keys(tally).sort().forEach(function (key) { checksum = (checksum * 31 + tally[key]) % 1000000007; });
print(checksum);
