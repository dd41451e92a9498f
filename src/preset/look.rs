//! How the smoke and fire take and give light.

use super::schema::{choice, section};
use super::{Gradient, rgb};

section! {
    pub struct Look {
        /// How much light a metre of smoke at density 1 stops. When automatic, the smoke is exposed by its thickness.
        extinction: Option<f32> = None => unit("/m").range(0.0, 1e6).usual(0.5, 100.0).initially("10.0").main();
        /// The share of stopped light that is scattered on. Bake bright, and tint in the material.
        albedo: f32 = 0.9 => range(0.0, 1.0).main();
        /// How much light is scattered forward, which brightens back-lit rims. Above 0.35 the back map clips.
        anisotropy: f32 = 0.2 => range(-0.9, 0.9).usual(0.0, 0.6).main();
        /// The smoke is shaded as if it were this many times as dense, and keeps its opacity. Above 1, thin smoke keeps
        /// its lobes and shadows where it would turn flat. 1 is true to life.
        shadow_density: f32 = 1.0 => unit("×").range(0.25, 16.0).usual(1.0, 6.0).main();
        /// Reshapes the smoke's density before it is lit.
        density: Density = Density::default();
        /// How flame and hot smoke glow.
        fire: Fire = Fire::default();
    }

    /// Applied in this order: sharpen, ceiling, age fade, floor, curve.
    pub struct Density {
        /// Crisps edges and small billows.
        sharpen: f32 = 0.0 => range(0.0, 4.0).usual(0.0, 1.5).main();
        /// Taken off every density, which clears haze and erodes the edges.
        floor: f32 = 0.0 => range(0.0, 1e6).usual(0.0, 0.5).main();
        /// Denser smoke is cut down to this, which lets light into the core.
        ceiling: Option<f32> = None => range(0.0, 1e6).usual(0.1, 4.0).initially("1.0");
        /// Density is raised to this power. Below 1 thin smoke fills out; above 1 it fades.
        curve: f32 = 1.0 => range(0.1, 4.0).usual(0.4, 2.5);
        /// Thins smoke by its age, without simulating again for each change. Only a simulation has an age.
        age_fade: Option<AgeFade> = None;
    }

    /// With `from` above `to` it thins young smoke instead, as steam is clear before it condenses.
    pub struct AgeFade {
        /// The age at which smoke has all of its density.
        from: f32 = 0.5 => unit("s").range(0.0, 500.0).usual(0.0, 5.0).main();
        /// The age at which it has faded.
        to: f32 = 2.0 => unit("s").range(0.0, 500.0).usual(0.0, 10.0).main();
        /// The share of its density that faded smoke keeps.
        kept: f32 = 0.0 => unit("×").range(0.0, 1.0).main();
    }

    pub struct Fire {
        /// The glow of thick flame at full heat. At 1 it is as bright as a white wall that faces the sun.
        brightness: f32 = 2.0 => range(0.0, 1000.0).usual(0.0, 8.0).main();
        /// The colour at each heat.
        colour: FireColour = FireColour::default() => main();
        /// Nothing glows below this temperature.
        cold: f32 = 0.05 => range(0.0, 100.0).usual(0.0, 1.0);
        /// The temperature of full heat. Lower it for a yellower, brighter fire.
        hot: f32 = 1.0 => range(0.001, 100.0).usual(0.2, 2.0).main();
        /// How much light flame stops, beside smoke. Thin flame is faint and shows its heart; thick flame shows its skin.
        opacity: f32 = 0.5 => unit("×").range(0.0, 100.0).usual(0.05, 4.0).main();
        /// How strongly smoke hides the flame that it is mixed with, so that soot rolls over the glow.
        soot: f32 = 0.0 => range(0.0, 100.0).usual(0.0, 4.0);
        /// How much hot smoke glows with no flame, like embers. It lights up the cracks of an explosion.
        embers: f32 = 0.0 => range(0.0, 1.0).main();
        /// How black smoke is while it is warm, which keeps soot dark around a flame. What is black also glows, as embers do.
        blackening: f32 = 0.0 => range(0.0, 1.0).main();
        /// Flame thinner than this is cut away, which turns a gauze into tongues with an edge.
        edge: f32 = 0.0 => range(0.0, 2.0).usual(0.0, 0.4);
        /// How strongly fire lights the smoke around it. 1 is true to life.
        light: f32 = 1.0 => unit("×").range(0.0, 100.0).usual(0.0, 4.0);
    }

    pub struct Blackbody {
        /// Sets the colour of the faintest glow.
        coolest: f32 = 1000.0 => unit("K").range(1000.0, 15000.0).usual(1000.0, 3000.0).main();
        /// Sets the colour at full heat.
        hottest: f32 = 2600.0 => unit("K").range(1000.0, 15000.0).usual(1500.0, 6500.0).main();
        /// How quickly the glow dims as it cools.
        contrast: f32 = 2.0 => range(0.1, 8.0).usual(1.0, 4.0).main();
    }

    pub struct FireGradient {
        /// The glow from cold, at 0, to full heat, at 1.
        colours: Gradient = Gradient(vec![
            (0.0, rgb(0.0, 0.0, 0.0)),
            (0.3, rgb(0.12, 0.006, 0.0)),
            (0.65, rgb(0.55, 0.1, 0.004)),
            (1.0, rgb(1.0, 0.45, 0.07)),
        ]) => main();
    }
}

choice! {
    pub enum FireColour {
        /// The colours of hot soot: deep red, through orange, to yellow.
        Blackbody(Blackbody),
        /// Colours of your own.
        Gradient(FireGradient),
    }
}
