//! The window.

use blitbob::Picture;
use minifb::{ScaleMode, Window, WindowOptions};

use crate::Result;

/// Room for overscan, at two pixels for each lores pixel and line.
const SIZE: [usize; 2] = [736, 576];

pub struct Screen {
    pub window: Window,
    pixels: Vec<u32>,
    title: String,
}

impl Screen {
    pub fn open() -> Result<Self> {
        let options = WindowOptions {
            resize: true,
            scale_mode: ScaleMode::AspectRatioStretch,
            ..WindowOptions::default()
        };
        let mut window = Window::new("blitbob", SIZE[0], SIZE[1], options).map_err(|error| {
            let cause = if let minifb::Error::WindowCreate(cause) = &error { cause.clone() } else { error.to_string() };
            format!("no window can be opened, as there is no display ({cause}); `exec` and `debug` need none")
        })?;
        window.set_target_fps(0);
        Ok(Self { window, pixels: Vec::new(), title: String::new() })
    }

    pub fn is_open(&self) -> bool {
        self.window.is_open()
    }

    /// Where the mouse is, in lores pixels, if it is in the window.
    pub fn pointer(&self) -> Option<[i32; 2]> {
        // Until the window has been shown, it takes the mouse to be in its corner.
        self.pixels.first()?;
        let ((x, y), (width, _)) = (
            self.window.get_unscaled_mouse_pos(minifb::MouseMode::Discard)?,
            self.window.get_size(),
        );
        Some([x, y].map(|it| it as i32 * SIZE[0] as i32 / 2 / width.max(1) as i32))
    }

    /// Puts a picture in the middle, and takes in the window's events.
    pub fn show(&mut self, picture: Option<&Picture>, title: &str) -> Result<()> {
        let [width, height] = picture.map_or([0; 2], |it| [it.width(), it.height()]);
        let [across, down] = [(width, SIZE[0]), (height, SIZE[1])]
            .map(|(side, room)| if side <= room * 5 / 8 { 2 } else { 1 });
        let size = [SIZE[0].max(width * across), SIZE[1].max(height * down)];
        let corner = (size[1] - height * down) / 2 * size[0] + (size[0] - width * across) / 2;
        self.pixels.clear();
        self.pixels.resize(size[0] * size[1], 0);
        for (y, row) in
            picture.map(Picture::to_rgb).unwrap_or_default().chunks(width.max(1)).enumerate()
        {
            let start = corner + y * down * size[0];
            for (wide, &[r, g, b]) in self.pixels[start..].chunks_mut(across).zip(row) {
                wide.fill(u32::from_be_bytes([0, r, g, b]));
            }
            self.pixels.copy_within(start..start + width * across, start + (down - 1) * size[0]);
        }
        if self.title != title {
            self.window.set_title(title);
            self.title = title.into();
        }
        Ok(self.window.update_with_buffer(&self.pixels, size[0], size[1])?)
    }
}
