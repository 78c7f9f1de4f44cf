let left = 200_000;
const fire = () => --left || console.log('done');
for (let i = left; i > 0; i--) setTimeout(fire, (i * 7919) % 60_000);
