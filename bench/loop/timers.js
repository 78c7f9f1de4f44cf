let left = 1_000_000;
const fire = () => --left || console.log('done');
for (let i = left; i > 0; i--) setTimeout(fire, i % 10);
