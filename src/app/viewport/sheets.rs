//! The sheets themselves: one image or one channel, with zoom and a read-out of the texel under the pointer.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Rect, Response, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2, vec2};
use glam::{UVec2, Vec3, Vec4Swizzles};

use super::{corner, float};
use crate::app::clock::Clock;
use crate::app::widgets::{WHOLE_TEXTURE, fit, gradient, tab, tool};
use crate::app::{icon, theme};
use crate::cell::{Half4, widen};
use crate::flipbook::{ExtraInfo, Flipbook, Sheet, grid};
use crate::picture::Picture;
use crate::preset::export::Alpha;

/// Something that can be looked at: a sheet's colour, or one of its channels.
#[derive(Clone, Copy, PartialEq)]
struct SheetLayer {
    name: &'static str,
    sheet: Sheet,
    channel: Option<usize>,
}

/// A layer, and whether it is cut out by the opacity.
type ImageKey = (SheetLayer, bool);

const FIRST_TITLE: &str = "Lightmap A";
/// Points kept clear for the list of layers.
const LIST_WIDTH: f32 = 132.0;

/// None for a sheet that is not listed.
fn title_of(sheet: Sheet) -> Option<&'static str> {
    match sheet {
        Sheet::LightmapA => Some(FIRST_TITLE),
        Sheet::LightmapB => Some("Lightmap B"),
        Sheet::Motion => Some("Motion"),
        Sheet::Extra(extra) => ExtraInfo::of(extra).title,
    }
}

/// For a sheet whose channels are maps of their own.
fn channel_names(sheet: Sheet) -> Option<[&'static str; 4]> {
    match sheet {
        Sheet::LightmapA => Some(["Right", "Top", "Back", "Opacity"]),
        Sheet::LightmapB => Some(["Left", "Bottom", "Front", "Emission"]),
        Sheet::Motion | Sheet::Extra(_) => None,
    }
}

pub struct SheetsView {
    layer: SheetLayer,
    one_cell: bool,
    /// Straight sheets have their colour bled outward, which hides the outline.
    cut_out: bool,
    /// At 1 the picture fits.
    zoom: f32,
    pan: Vec2,
    /// What was last sent to be converted.
    wanted: Option<(Weak<Flipbook>, ImageKey)>,
    converting: Option<Receiver<ColorImage>>,
    texture: Option<TextureHandle>,
}

impl Default for SheetsView {
    fn default() -> Self {
        let layer = SheetLayer { name: FIRST_TITLE, sheet: Sheet::LightmapA, channel: None };
        Self {
            layer,
            one_cell: false,
            cut_out: true,
            zoom: 1.0,
            pan: Vec2::ZERO,
            wanted: None,
            converting: None,
            texture: None,
        }
    }
}

impl SheetsView {
    pub fn show(&mut self, ui: &mut Ui, response: &Response, flipbook: &Arc<Flipbook>, clock: &mut Clock) {
        let Some(sheet) = flipbook.sheet(self.layer.sheet) else {
            self.layer = Self::default().layer;
            return ui.request_repaint();
        };
        self.convert(ui, flipbook);
        let (size, cells) =
            (vec2(sheet.size.x as f32, sheet.size.y as f32), vec2(flipbook.grid.x as f32, flipbook.grid.y as f32));
        let place = grid::cell_position(flipbook.grid, clock.sheet_cell());
        let cell =
            Rect::from_min_size((vec2(place.x as f32, place.y as f32) / cells).to_pos2(), Vec2::splat(1.0) / cells);
        let part = if self.one_cell { cell } else { WHOLE_TEXTURE };
        let space =
            Rect::from_min_max(response.rect.min + vec2(LIST_WIDTH + 20.0, 52.0), response.rect.max - vec2(20.0, 48.0));
        let shown = self.steer(ui, response, fit(space, size * part.size()));
        let to_screen = egui::emath::RectTransform::from_to(part, shown);

        let painter = ui.painter_at(response.rect);
        if let Some(texture) = &self.texture {
            painter.image(texture.id(), shown, part, Color32::WHITE);
        }
        painter.rect_stroke(shown, 0, (1.0, theme::HOVER), StrokeKind::Outside);
        if !self.one_cell {
            let line = (1.0, Color32::from_white_alpha(22));
            for x in 1..flipbook.grid.x {
                painter.vline(egui::lerp(shown.x_range(), x as f32 / cells.x), shown.y_range(), line);
            }
            for y in 1..flipbook.grid.y {
                painter.hline(shown.x_range(), egui::lerp(shown.y_range(), y as f32 / cells.y), line);
            }
            painter.rect_stroke(to_screen.transform_rect(cell), 0, (1.5, theme::ACCENT), StrokeKind::Middle);
        }
        let pointed =
            response.hover_pos().filter(|at| shown.contains(*at)).map(|at| to_screen.inverse().transform_pos(at));
        let texel = pointed.map(|at| UVec2::new((at.x * size.x) as u32, (at.y * size.y) as u32).min(sheet.size - 1));
        if let Some(place) = texel.filter(|_| response.clicked()).map(|texel| texel * flipbook.grid / sheet.size) {
            clock.go_to_sheet_cell((place.y * flipbook.grid.x + place.x) as usize);
        }
        self.layers(ui, response.rect, flipbook);
        float(ui, response.rect, corner::BOTTOM_LEFT, |ui| {
            ui.add_space(6.0);
            ui.label(
                theme::dim(texel.map_or_else(
                    || {
                        let percent = 100.0 * shown.width() * ui.pixels_per_point() / (size.x * part.width());
                        format!(
                            "{} × {} px  ·  {:.0}% of the texture used  ·  zoom {percent:.0}%",
                            size.x,
                            size.y,
                            100.0 * flipbook.used
                        )
                    },
                    |texel| read_out(sheet, self.layer.sheet, texel),
                ))
                .size(12.0),
            );
            ui.add_space(6.0);
        });
    }

    pub fn toolbar(&mut self, ui: &mut Ui) {
        self.one_cell ^= tab(ui, "", "One cell", self.one_cell).clicked();
        let response = tab(ui, "", "Cut out", self.cut_out);
        self.cut_out ^= response
            .on_hover_text("Multiply the light by the opacity. Turn it off to see the texels as stored.")
            .clicked();
        if tool(ui, icon::CORNERS_OUT, "Fit (F)", false).clicked() {
            (self.zoom, self.pan) = (1.0, Vec2::ZERO);
        }
    }

    /// Zooms about the pointer. Returns where the picture is.
    fn steer(&mut self, ui: &Ui, response: &Response, fitted: Rect) -> Rect {
        self.pan += response.drag_delta();
        if let Some(pointer) = response.hover_pos() {
            let wheel = ui.input(|input| (0.004 * input.smooth_scroll_delta().y).exp() * input.zoom_delta());
            let zoom = (self.zoom * wheel).clamp(0.5, 256.0);
            self.pan += (pointer - fitted.center() - self.pan) * (1.0 - zoom / self.zoom);
            self.zoom = zoom;
            if ui.input(|input| input.key_pressed(egui::Key::F)) {
                (self.zoom, self.pan) = (1.0, Vec2::ZERO);
            }
        }
        Rect::from_center_size(fitted.center() + self.pan, fitted.size() * self.zoom)
    }

    fn layers(&mut self, ui: &mut Ui, rect: Rect, flipbook: &Flipbook) {
        float(ui, rect, corner::LEFT, |ui| {
            ui.set_width(LIST_WIDTH - 20.0);
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.spacing_mut().interact_size.y = 22.0;
                ui.spacing_mut().button_padding.y = 3.0;
                for sheet in Sheet::all().filter(|&sheet| flipbook.sheet(sheet).is_some()) {
                    let Some(name) = title_of(sheet) else { continue };
                    let channels = channel_names(sheet).into_iter().flatten().enumerate();
                    let channels = channels.map(|(channel, name)| SheetLayer { name, sheet, channel: Some(channel) });
                    for layer in std::iter::once(SheetLayer { name, sheet, channel: None }).chain(channels) {
                        let button = match layer.channel {
                            Some(channel) => egui::Button::selectable(self.layer == layer, format!("  {}", layer.name))
                                .right_text(
                                    egui::RichText::new(&"RGBA"[channel..=channel]).size(10.5).color(theme::FAINT),
                                ),
                            None => egui::Button::selectable(
                                self.layer == layer,
                                egui::RichText::new(name).font(theme::strong_font(12.5)),
                            ),
                        };
                        if ui.add(button).accessible_name(layer.name).clicked() {
                            self.layer = layer;
                        }
                    }
                }
            });
        });
    }

    /// A large sheet takes longer than a frame to convert, so another thread does it.
    fn convert(&mut self, ui: &Ui, flipbook: &Arc<Flipbook>) {
        if let Some(image) = self.converting.as_ref().and_then(|images| images.try_recv().ok()) {
            self.texture = Some(ui.load_texture(
                "sheet",
                image,
                TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR },
            ));
        }
        let (source, layer) = (Arc::downgrade(flipbook), (self.layer, self.cut_out));
        if self.wanted.as_ref().is_some_and(|wanted| wanted.0.ptr_eq(&source) && wanted.1 == layer) {
            return;
        }
        let (sender, images) = channel();
        (self.wanted, self.converting) = (Some((source, layer)), Some(images));
        let (flipbook, ctx) = (Arc::clone(flipbook), ui.ctx().clone());
        std::thread::spawn(move || {
            _ = image_of(&flipbook, layer).map(|image| sender.send(image));
            ctx.request_repaint();
        });
    }
}

/// As an image viewer shows the file: light in sRGB, and all else as it is stored.
fn image_of(flipbook: &Flipbook, (layer, cut_out): ImageKey) -> Option<ColorImage> {
    let sheet = flipbook.sheet(layer.sheet)?;
    let is_light = layer.sheet.holds_light() && layer.channel != Some(3);
    let cut_out = cut_out
        && flipbook.alpha == Alpha::Straight
        && sheet.size == flipbook.size()
        && (is_light || layer.sheet == Sheet::LightmapB);
    let picture = grid::par_from_fn(sheet.size, |at| {
        let texel = widen(sheet[at]) * if cut_out { flipbook.opacity_at(at) } else { 1.0 };
        let value =
            layer.channel.map_or(texel.xyz(), |channel| Vec3::splat(texel[channel])).clamp(Vec3::ZERO, Vec3::ONE);
        let [red, green, blue] = (value * 255.0).round().as_u8vec3().to_array();
        if is_light { gradient::shown(value) } else { Color32::from_rgb(red, green, blue) }
    });
    Some(ColorImage::new([picture.size.x as usize, picture.size.y as usize], picture.pixels))
}

/// Linear values, as the shader reads them.
fn read_out(texels: &Picture<Half4>, sheet: Sheet, texel: UVec2) -> String {
    let names = channel_names(sheet).unwrap_or(["R", "G", "B", "A"]);
    let values = names.iter().zip(texels[texel]).map(|(name, value)| format!("  ·  {name} {:.3}", value.to_f32()));
    format!("{}, {}{}", texel.x, texel.y, values.collect::<String>())
}
