// Draws a picture, scales it, and takes it through JPEG and PNG with stb
// (Debian's libstb-dev). Prints a checksum of everything that was decoded.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 800, HEIGHT = 600, CHANNELS = 3, ROUNDS = 8 };

typedef struct {
  unsigned char bytes[2 * WIDTH * HEIGHT * CHANNELS];
  int size;
} file_t;

static void append(void *context, void *data, int size) {
  file_t *file = context;
  memcpy(file->bytes + file->size, data, size);
  file->size += size;
}

// Gradients, edges and a little noise.
static void draw(unsigned char *pixels) {
  unsigned noise = 1;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      for (int c = 0; c < CHANNELS; c++) {
        noise = noise * 1664525 + 1013904223;
        *pixels++ =
            (x * (c + 1) + y) / 8 + (x / 50 ^ y / 40) % 3 * 40 + (noise >> 29);
      }
}

// Decodes the file into the checksum, and empties it.
static unsigned decode(file_t *file, unsigned checksum) {
  int width, height;
  unsigned char *pixels = stbi_load_from_memory(file->bytes, file->size, &width,
                                                &height, NULL, CHANNELS);
  if (!pixels) {
    fprintf(stderr, "%s\n", stbi_failure_reason());
    exit(1);
  }
  for (int i = 0; i < width * height * CHANNELS; i++)
    checksum = checksum * 31 + pixels[i];
  stbi_image_free(pixels);
  file->size = 0;
  return checksum;
}

int main(void) {
  static unsigned char picture[WIDTH * HEIGHT * CHANNELS];
  static unsigned char scaled[WIDTH * HEIGHT * CHANNELS];
  static file_t file;
  draw(picture);
  unsigned checksum = 0;
  for (int round = 1; round <= ROUNDS; round++) {
    int width = WIDTH - 37 * round, height = HEIGHT - 29 * round;
    stbir_resize_uint8(picture, WIDTH, HEIGHT, 0, scaled, width, height, 0,
                       CHANNELS);
    for (int quality = 50; quality <= 95; quality += 15) {
      stbi_write_jpg_to_func(append, &file, width, height, CHANNELS, scaled,
                             quality);
      checksum = decode(&file, checksum);
    }
    stbi_write_png_to_func(append, &file, width, height, CHANNELS, scaled, 0);
    checksum = decode(&file, checksum);
  }
  printf("%08x\n", checksum);
  return 0;
}
