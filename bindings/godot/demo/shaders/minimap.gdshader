shader_type canvas_item;
#include "fog.gdshaderinc"

void fragment() {
	vec3 color = mix(vec3(0.17, 0.44, 0.6), COLOR.rgb, COLOR.a);
	COLOR = vec4(fogged(color * 1.3, sight_at(UV * map_size)), 1.0);
}
