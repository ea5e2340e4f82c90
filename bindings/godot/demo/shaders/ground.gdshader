shader_type spatial;
render_mode specular_disabled;
#include "fog.gdshaderinc"

// A pixel for each cell. Its alpha is 0 on water.
uniform sampler2D colors : source_color, filter_linear, repeat_disable;
uniform sampler2D noise : filter_linear, repeat_enable;

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float broad = texture(noise, place * 0.021).r;
	float fine = texture(noise, place * 0.17).r;
	vec2 wobble = (vec2(broad, fine) - 0.5) * 0.7;
	vec4 cell = texture(colors, (place + wobble) / map_size);
	vec3 color = cell.rgb * (0.66 + 0.3 * broad + 0.12 * fine);
	if (cell.a < 0.95) {
		float wave = texture(noise, place * 0.09 + TIME * 0.015).r;
		vec3 water = mix(vec3(0.13, 0.38, 0.56), vec3(0.3, 0.63, 0.7), cell.a * 1.6 + wave * 0.35);
		water += 0.14 * smoothstep(0.68, 0.74, (wave + fine) * 0.5);
		color = mix(color, vec3(0.8, 0.74, 0.54), smoothstep(0.95, 0.7, cell.a));
		color = mix(color, water, smoothstep(0.52, 0.46, cell.a));
	}
	vec2 outside = max(max(-place, place - map_size) + wobble, 0.0);
	color = mix(color, vec3(0.17, 0.3, 0.17), smoothstep(0.0, 1.0, length(outside)));
	ALBEDO = fogged(color, sight_at(place + wobble));
}
