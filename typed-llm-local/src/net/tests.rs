use half::f16;
use memmap2::MmapMut;

use super::*;

fn random_network() -> Network {
    let config = Config {
        layers: 2,
        hidden: 64,
        feed_forward: 96,
        heads: 4,
        kv_heads: 2,
        head_size: 64,
        vocabulary: 50,
        context: 1000,
        epsilon: 1e-5,
        rope_base: 1e4,
        rope_divisors: Vec::new(),
        rope_interleaved: false,
        qkv_bias: true,
        qk_norm: true,
        tied_output: false,
    };
    let (layout, mut rng) = (Layout::new(&config), fastrand::Rng::with_seed(1));
    let mut bytes: Vec<u8> = Vec::new();
    for part in &layout.parts {
        let Some(rows) = part.rows else {
            bytes.extend((0..part.columns).flat_map(|_| (0.5 + rng.f32()).to_ne_bytes()));
            continue;
        };
        for _ in 0..rows.div_ceil(WIDTH) * part.columns / WIDTH {
            let mut tile: WeightTile = bytemuck::Zeroable::zeroed();
            (0..WIDTH).for_each(|row| {
                tile.set_row(row, f16::from_f32(0.002), &std::array::from_fn(|_| rng.i8(..)))
            });
            bytes.extend(bytemuck::bytes_of(&tile));
        }
    }
    let mut file = MmapMut::map_anon(bytes.len()).unwrap();
    file.copy_from_slice(&bytes);
    Network::new(config, layout, file.make_read_only().unwrap())
}

fn one_at_a_time(network: &Network, tokens: &[Token]) -> Vec<f32> {
    let mut cache = Cache::new(&network.config);
    let read = |(index, &token): (usize, &Token)| {
        cache.push(token, index.checked_sub(1));
        network.forward(&mut cache, 1).remove(0)
    };
    tokens.iter().enumerate().map(read).reduce(|_, later| later).unwrap()
}

#[test]
fn a_token_in_a_tree_sees_what_it_would_see_alone() {
    let (network, mut rng) = (random_network(), fastrand::Rng::with_seed(2));
    let mut cache = Cache::new(&network.config);
    // Each slot that may still be extended, with the tokens that lead to it.
    let mut tips: Vec<(Option<usize>, Vec<Token>)> = vec![(None, Vec::new())];
    for _ in 0..12 {
        for _ in 0..9 {
            let (parent, mut path) =
                tips[rng.usize(tips.len().saturating_sub(3)..tips.len())].clone();
            path.push(rng.u32(..50));
            tips.push((Some(cache.push(path[path.len() - 1], parent)), path));
        }
        let logits = network.forward(&mut cache, 1).remove(0);
        let alone = one_at_a_time(&network, &tips[tips.len() - 1].1);
        assert!(
            logits.iter().zip(&alone).all(|(a, b)| (a - b).abs() < 0.03),
            "{logits:?} {alone:?}"
        );

        let (tip, trunk) = tips[tips.len() - 3].clone();
        let places = cache.settle(tip.unwrap());
        tips.retain_mut(|(slot, path)| {
            *slot = slot.and_then(|slot| places[slot]);
            slot.is_some() && path.len() >= trunk.len()
        });
        assert_eq!(cache.shared(&trunk), trunk.len());
    }
    assert!(cache.slots.len() > WIDTH);
}
