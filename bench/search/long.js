// 362,880 orders, of which no two leave the same state, and one outcome.
let total = 0;
for (let i = 9; i; i--) setTimeout(() => (total = total * 10 + i), i);
