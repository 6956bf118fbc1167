#version 450
layout(binding = 0, r32f) uniform image2D canvas;
layout(binding = 1) uniform texture2D picture;
layout(binding = 2) uniform sampler nearest;
layout(binding = 3, r32f) uniform imageBuffer texels;

void main() {
    imageStore(canvas, ivec2(0), vec4(3.0));
    imageStore(texels, 0, imageLoad(canvas, ivec2(0)) + textureSize(sampler2D(picture, nearest), 0).x);
}
