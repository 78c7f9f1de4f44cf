// 362,880 orders, and one outcome.
let total = 0;
for (let i = 9; i; i--) setTimeout(() => (total += i), i);
