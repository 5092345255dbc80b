/* Runs the WASI program IMAGE. */
#include <ingot/image.h>
#include <ingot/wasi.h>

#include <stdio.h>

int main(int count, char **words) {
    ingot_image image;
    ingot_error error;
    if (ingot_image_load_file(IMAGE, &image, &error) != INGOT_OK) {
        puts(error.message);
        return 1;
    }
    int status = ingot_wasi_main(ingot_image_module(&image), count, words);
    ingot_image_unload(&image);
    return status;
}
