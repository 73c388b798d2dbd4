// A workload other than train.js, for timing a build that was trained on that.
(function() {
var seed = 7;
function next(limit) {
  seed = (seed * 1597 + 51749) % 244944;
  return seed % limit;
}
function queens(size, row, columns) {
  if (row === size)
    return 1;
  var found = 0;
  for (var column = 0; column < size; column++) {
    var free = true;
    for (var i = 0; i < row && free; i++)
      free = columns[i] !== column && Math.abs(columns[i] - column) !== row - i;
    if (free) {
      columns[row] = column;
      found += queens(size, row + 1, columns);
    }
  }
  return found;
}
function word(size) {
  var text = '';
  while (text.length < size)
    text += 'etaoinshr'.charAt(next(9));
  return text;
}
function distance(a, b) {
  var above = [], row, i, j;
  for (j = 0; j <= b.length; j++)
    above.push(j);
  for (i = 1; i <= a.length; i++) {
    row = [ i ];
    for (j = 1; j <= b.length; j++)
      row.push(Math.min(above[j] + 1, row[j - 1] + 1,
                        above[j - 1] +
                            (a.charCodeAt(i - 1) !== b.charCodeAt(j - 1))));
    above = row;
  }
  return above[b.length];
}
function Account(name) {
  this.name = name;
  this.balance = 0;
  this.history = [];
}
Account.prototype.post = function(amount) {
  this.balance += amount;
  this.history.push({amount : amount, balance : this.balance});
};
function ledger(count) {
  var accounts = {};
  for (var i = 0; i < count; i++) {
    var name = word(2);
    (accounts[name] = accounts[name] || new Account(name)).post(next(200) - 99);
  }
  return Object.keys(accounts)
      .map(function(name) { return accounts[name]; })
      .sort(function(a, b) { return a.balance - b.balance; })
      .reduce(function(sum, a) { return sum + JSON.stringify(a).length; }, 0);
}
function orbit(steps) {
  var x = 1, y = 0, vx = 0, vy = 1;
  for (var i = 0; i < steps; i++) {
    var pull = 0.001 / Math.pow(x * x + y * y, 1.5);
    vx -= x * pull;
    vy -= y * pull;
    x += vx * 0.001;
    y += vy * 0.001;
  }
  return Math.round(x * 1000);
}
var total = 0;
for (var round = 0; round < 3; round++)
  total += queens(7, 0, []) + distance(word(150), word(150)) + ledger(4000) +
           orbit(30000);
print(total);
})();
